package ravel

import (
	"context"
	"maps"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

func (x *execution) createView(ctx context.Context, s *ast.CreateView) error {
	// Planning it now reports its faults, a cycle among them, in the text that has them.
	view := &catalog.View{Columns: s.Columns, Query: s.Query, SQL: x.textOf(s)}
	x.scope.Params, x.scope.NamedParams = nil, nil
	if _, err := x.planQuery(ctx, s.Query); err != nil {
		return err
	}
	if x.scope.Datasets[s.Name] == nil {
		x.scope.Views = maps.Clone(x.scope.Views)
		x.scope.Views[s.Name] = view
		if _, err := x.planQuery(ctx, selectAll(&ast.TableName{Pos: s.Pos, Parts: []string{s.Name}})); err != nil {
			return err
		}
	}
	return x.changeNames(func(names *catalog.Scope) error {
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
	})
}

func (x *execution) dropView(s *ast.DropView) error {
	return x.changeNames(func(names *catalog.Scope) error {
		all := names.Names()
		if found := catalog.Match(s.Name, all); len(found) == 1 && names.Views[all[found[0]]] != nil {
			delete(names.Views, all[found[0]])
		} else if !s.IfExists {
			return fault.New(fault.ErrQuery, "view %q does not exist", s.Name)
		}
		return nil
	})
}

func selectAll(table *ast.TableName) *ast.Query {
	return &ast.Query{Pos: table.Pos, Body: &ast.Select{Pos: table.Pos, Items: []ast.Item{{Expr: &ast.Star{Pos: table.Pos}}}, From: table}}
}
