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
		skip, err := vacate(names, s.Creation, ast.ViewObject)
		if !skip && err == nil {
			names.Views[s.Name] = view
		}
		return err
	}), nil
}

// checkView plans a view, to report its faults, a cycle among them, in the text that has them.
func (x *execution) checkView(s *ast.CreateView, view *catalog.View) error {
	x.scope.Params, x.scope.NamedParams, x.scope.StandIns = nil, nil, nil
	if _, err := x.planWhole(s.Query); err != nil || x.scope.Datasets[s.Name] != nil {
		return err
	}
	x.scope.Namespace = x.scope.Clone()
	x.scope.Views[s.Name] = view
	_, err := x.planWhole(ast.SelectAll(&ast.TableName{Pos: s.Pos, Parts: []string{s.Name}}))
	return err
}
