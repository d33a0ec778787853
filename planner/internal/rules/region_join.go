package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// buildShapes puts the shapes of a join on its right, so that each is decoded once for a tile of points, not once for each point.
func buildShapes(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind > plan.Full {
		return n
	}
	conds := plan.Conjuncts(join.Cond)
	if keys, _ := equalities(conds, join.Right); len(keys) == 0 && slices.ContainsFunc(conds, func(cond plan.Expr) bool {
		call, _ := rasterOf(cond)
		return call != nil && within(call.Args[:1], join.Left) && within(call.Args[1:], join.Right)
	}) {
		kind := [...]plan.JoinKind{plan.Inner: plan.Inner, plan.Left: plan.Right, plan.Right: plan.Left, plan.Full: plan.Full}[join.Kind]
		return &plan.Join{Kind: kind, Left: join.Right, Right: join.Left, Cond: join.Cond}
	}
	return n
}

// within reports whether expressions read some of a node's columns, and no others.
func within(exprs []plan.Expr, n plan.Node) bool {
	given, read := setOf(n.Columns()), plan.ColumnsOf(exprs...)
	return read != nil && !slices.ContainsFunc(read, func(c *plan.Column) bool { return !given[c] })
}

// regionJoin joins a grid to a table of shapes by finding the cells of each shape once, instead of testing them in every tile.
func regionJoin(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || len(join.Keys) > 0 || join.Closest != nil {
		return n
	}
	conds := plan.Conjuncts(join.Cond)
	for i, cond := range conds {
		call, exact := rasterOf(cond)
		if call == nil || plan.IsVolatile(call) || !within(call.Args[:1], join.Right) || !within(call.Args[1:], join.Left) {
			continue
		}
		tracer := new(plan.Tracer)
		x, y := tracer.Of(join.Left, call.Args[1]), tracer.Of(join.Left, call.Args[2])
		if x.Scan == nil || x.Scan != y.Scan || (x.Way | y.Way).Was(plan.Loose|plan.Grouped) {
			continue
		}
		span, ok := axes.Spanned(x.Scan, x.Expr, y.Expr)
		if !ok || function.MayFail(&plan.Logic{Args: []plan.Expr{call.Args[0], x.Expr, y.Expr}}) {
			continue
		}
		cover := &plan.Cover{Scan: x.Scan, Cond: cond, Raster: call.Raster, Shape: call.Args[0], X: x.Expr, Y: y.Expr, Axes: axisList(span, x.Scan)}
		cover.Narrows = !join.Kind.KeepsLeft() && !(x.Way | y.Way).Was(plan.Entangled)
		for _, axis := range cover.Axes {
			cover.Positions = append(cover.Positions, plan.CarryPosition(join.Left, x.Scan, axis))
		}
		if exact {
			conds = slices.Delete(conds, i, i+1)
		}
		join.Method, join.Cover, join.Cond = plan.Regions, cover, plan.And(conds...)
		break
	}
	return n
}
