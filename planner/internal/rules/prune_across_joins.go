package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pruneAcrossJoins has a join narrow the scans on its left, once it knows the rows on its right.
func pruneAcrossJoins(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind.KeepsLeft() {
		return n
	}
	pruneOf := func(scan *plan.Scan) *plan.Prune {
		i := slices.IndexFunc(join.Prunes, func(prune plan.Prune) bool { return prune.Scan == scan })
		if i < 0 {
			i, join.Prunes = len(join.Prunes), append(join.Prunes, plan.Prune{Scan: scan, Keys: make([]plan.Expr, len(join.Keys))})
		}
		return &join.Prunes[i]
	}
	for k, key := range join.Keys {
		if from, ok := trace(join.Left, key.Left, nil); ok {
			if span, _ := from.scan.AxesOf(from.expr); axes.Affordable(from.scan, span) {
				pruneOf(from.scan).Keys[k] = from.expr
			}
		}
	}
	for _, cond := range plan.Conjuncts(join.Cond) {
		if from, axis, ok := rangeOn(join, cond); ok && join.Method != plan.Lookup {
			prune := pruneOf(from.scan)
			prune.Ranges = withCond(prune.Ranges, axis, from.expr)
		}
	}
	return n
}

// rangeOn recognises a condition between the join's right and one axis of a scan on its left.
func rangeOn(join *plan.Join, cond plan.Expr) (from origin, axis int, ok bool) {
	right := setOf(join.Right.Columns())
	if from, ok = trace(join.Left, cond, right); !ok {
		return from, 0, false
	}
	own := slices.DeleteFunc(plan.ColumnsOf(from.expr), func(c *plan.Column) bool { return right[c] })
	axis, ok = singleAxis(from.scan, &plan.Logic{Args: plan.Exprs(own)})
	return from, axis, ok && from.scan.Dims[axis].Len <= axes.MaxListed
}

// withCond adds a condition to that on its axis. Apart, the two ends of a range may each select scattered positions.
func withCond(conds []plan.AxisCond, axis int, cond plan.Expr) []plan.AxisCond {
	if i := slices.IndexFunc(conds, func(c plan.AxisCond) bool { return c.Axis == axis }); i >= 0 {
		conds[i].Cond = plan.And(conds[i].Cond, cond)
		return conds
	}
	return append(conds, plan.AxisCond{Axis: axis, Cond: cond})
}
