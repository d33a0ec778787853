package engine

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

func (x *execution) planCreateView(s *ast.CreateView) (action, error) {
	view := &catalog.View{Columns: s.Columns, Query: s.Query, SQL: x.textOf(s)}
	if err := x.checkView(s, view); err != nil {
		return action{}, fault.At(s.Offset(), err)
	}
	return x.changeNames(func(names catalog.Namespace) error {
		switch exists := names.Views[s.Name] != nil; {
		case s.IfNotExists && (exists || names.Datasets[s.Name] != nil):
		case names.Datasets[s.Name] != nil:
			return fault.New(fault.ErrQuery, "%q is already the name of a source", s.Name)
		case exists && !s.Replace:
			return fault.New(fault.ErrQuery, "view %q already exists; use CREATE OR REPLACE VIEW", s.Name)
		default:
			names.Views[s.Name] = view
		}
		return nil
	}), nil
}

// checkView plans a view, to report its faults, a cycle among them, in the text that has them.
func (x *execution) checkView(s *ast.CreateView, view *catalog.View) error {
	x.scope.Params, x.scope.NamedParams = nil, nil
	if _, err := x.planWhole(s.Query); err != nil || x.scope.Datasets[s.Name] != nil {
		return err
	}
	x.scope.Namespace = x.scope.Clone()
	x.scope.Views[s.Name] = view
	_, err := x.planWhole(selectAll(&ast.TableName{Pos: s.Pos, Parts: []string{s.Name}}))
	return err
}

func dropView(names catalog.Namespace, s *ast.DropView) error {
	all := names.Names()
	if found := catalog.Match(s.Name, all); len(found) == 1 && names.Views[all[found[0]]] != nil {
		delete(names.Views, all[found[0]])
	} else if !s.IfExists {
		return fault.New(fault.ErrQuery, "view %q does not exist", s.Name)
	}
	return nil
}

func selectAll(table *ast.TableName) *ast.Query {
	return &ast.Query{Pos: table.Pos, Body: &ast.Select{Pos: table.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: table.Pos}}}, From: table}}
}
