package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// axisSubquery answers an IN or an EXISTS between two axes from their coordinates, and so leaves a selection in place of the join.
func axisSubquery(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.Semi && join.Kind != plan.Anti || !isProjectedScan(join.Right) {
		return n
	}
	equal, rest := equalities(plan.Conjuncts(join.Cond), join.Right)
	if len(equal) != 1 || len(rest) > 0 {
		return n
	}
	left, leftOnAxes := trace(join.Left, equal[0].Left, nil)
	right, rightOnAxes := trace(join.Right, equal[0].Right, nil)
	if !leftOnAxes || !rightOnAxes {
		return n
	}
	span, _ := left.scan.AxesOf(left.expr)
	axis, single := singleAxis(right.scan, right.expr)
	hull, _ := right.scan.Selection.Hull(right.scan.Bounds())
	if !single || hull == nil || !axes.Affordable(left.scan, span) || !axes.Listable(p.state.Memory, hull[axis].Len()) {
		return n
	}
	values, err := axes.Along(p.ctx, p.state.Session, right.scan, []plan.Expr{right.expr}, axis, hull[axis])
	if err != nil {
		p.failUnlessValue(err)
		return n
	}
	cond := membership(left.expr, values[0], equal[0].NullsMatch, join.Kind == plan.Anti)
	selection, err := axes.Select(p.ctx, p.state.Session, left.scan, cond)
	if err != nil {
		p.failUnlessValue(err)
		return n
	}
	left.scan.Selection, left.scan.Pushed = grid.Intersect(left.scan.Selection, selection), append(slices.Clip(left.scan.Pushed), cond)
	return join.Left
}

// membership returns a condition that is true where a key is among some values, or where it is not. It is never NULL.
func membership(key plan.Expr, values *vec.Vector, nullsMatch, negated bool) plan.Expr {
	table := keys.NewTable([]types.Type{values.Type})
	table.Insert([]*vec.Vector{values}, values.Len(), make([]int32, values.Len()))
	name := map[bool]string{false: "in subquery", true: "not in subquery"}[negated]
	return &plan.Call{Name: name, Type: types.Of(types.Bool), Args: []plan.Expr{key}, Table: values, Total: true,
		Kernel: func(out *vec.Vector, args []*vec.Vector) error {
			found := make([]int32, out.Len())
			table.Find(args, len(found), found)
			for i, number := range found {
				out.Bytes()[i] = simd.Flag((number >= 0 && (nullsMatch || !args[0].IsNull(i))) != negated)
			}
			return nil
		}}
}
