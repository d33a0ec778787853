package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// visitNames calls visit for each name in a block's clauses, outside its subqueries.
func visitNames(s *ast.Select, order []ast.Order, visit func(*ast.Name)) {
	pending := slices.Concat(s.DistinctOn, s.GroupBy, []ast.Expr{s.Where, s.Having, s.Qualify}, orderExprs(order), joinConditions(s.From))
	for _, it := range s.Items {
		pending = append(pending, it.Expr)
	}
	for _, w := range s.Windows {
		pending = append(pending, windowExprs(w.Window)...)
	}
	for i := 0; i < len(pending); i++ {
		if name, ok := pending[i].(*ast.Name); ok {
			visit(name)
		}
		pending = append(pending, operandsOf(pending[i])...)
	}
}

// operandsOf returns the expressions directly inside e. Some may be nil.
func operandsOf(e ast.Expr) []ast.Expr {
	switch e := e.(type) {
	case *ast.Call:
		return slices.Concat(e.Args, orderExprs(e.OrderBy), windowExprs(e.Over), []ast.Expr{e.Filter})
	case *ast.Logic:
		return e.Args
	case *ast.Between:
		return []ast.Expr{e.Expr, e.Low, e.High}
	case *ast.In:
		return append([]ast.Expr{e.Expr}, e.List...)
	case *ast.Row:
		return e.Items
	case *ast.Cast:
		return []ast.Expr{e.Expr}
	case *ast.Interval:
		return []ast.Expr{e.Value}
	case *ast.Case:
		operands := []ast.Expr{e.Operand, e.Else}
		for _, arm := range e.Whens {
			operands = append(operands, arm.Cond, arm.Then)
		}
		return operands
	default:
		return nil
	}
}

func joinConditions(t ast.Table) []ast.Expr {
	join, ok := t.(*ast.Join)
	if !ok {
		return nil
	}
	return append(append(joinConditions(join.Left), joinConditions(join.Right)...), join.On)
}

func windowExprs(w *ast.Window) []ast.Expr {
	if w == nil {
		return nil
	}
	return slices.Concat(w.PartitionBy, orderExprs(w.OrderBy))
}

func orderExprs(order []ast.Order) []ast.Expr {
	exprs := make([]ast.Expr, len(order))
	for i, key := range order {
		exprs[i] = key.Expr
	}
	return exprs
}
