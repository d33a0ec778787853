package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// layoutJoin tells a join that its right side is a dense aggregate's grid, and that the keys pick one
// slot of it. The rows can then be put in their places as they come, with no index and no keys.
func layoutJoin(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || len(join.Keys) == 0 || join.Method == plan.Lookup || join.Kind.KeepsRight() || join.Closest != nil {
		return n
	}
	dense := denseAxesUnder(join.Right)
	layout, exprs := make([]plan.LayoutAxis, len(dense)), make([][]plan.Expr, len(dense))
	var tracer plan.Tracer
	for k, key := range join.Keys {
		from := tracer.Of(join.Right, key.Right)
		a := slices.IndexFunc(dense, func(axis plan.DenseAxis) bool { return axis.Scan == from.Scan && vec.Dim(axis.Axis) == from.Axes })
		if a < 0 {
			return n
		}
		layout[a].Keys, exprs[a] = append(layout[a].Keys, k), append(exprs[a], from.Expr)
	}
	for a, axis := range dense {
		if axis.Size == 0 || exprs[a] == nil && axis.Size > 1 {
			return n
		}
		values, err := axes.Along(p.ctx, p.state.Session, axis.Scan, exprs[a], axis.Axis, axis.First)
		if err != nil {
			p.failUnlessValue(err)
			return n
		}
		layout[a].Values = values
		layout[a].Block, layout[a].Phase = chunksAlong(axis)
	}
	join.Layout = slices.DeleteFunc(layout, func(axis plan.LayoutAxis) bool { return axis.Keys == nil })
	return n
}

// denseAxesUnder returns the axes of a grid that has a slot for each of a node's rows, or nil.
func denseAxesUnder(n plan.Node) []plan.DenseAxis {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter, *plan.Window, *plan.Sort, *plan.Limit:
		return denseAxesUnder(*n.Inputs()[0])
	case *plan.Reuse:
		return denseAxesUnder(n.Shared.Plan)
	case *plan.Aggregate:
		if n.IsDense() {
			return n.Dense
		}
	}
	return nil
}

// chunksAlong returns the length of the scan's chunks along an axis whose slots are
// consecutive positions, and how far into a chunk the first is. Otherwise the axis is one block.
func chunksAlong(axis plan.DenseAxis) (block, phase int) {
	hull, _ := axis.Scan.Selection.Hull(axis.Scan.Bounds())
	if len(axis.Scan.Variables()) > 0 && len(axis.First) == 1 && slices.Equal(axis.First, hull[axis.Axis]) {
		if step := axis.Scan.BlockEdges()[axis.Axis].Step; step > 0 && 4*step <= axis.Size {
			return step, axis.First[0].Lo % step
		}
	}
	return axis.Size, 0
}
