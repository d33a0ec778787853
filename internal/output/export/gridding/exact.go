package gridding

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ExactLayout is NewLayout for a grid that must give back just the result's rows and columns. It
// returns nil, and leaves the plan alone, unless they come of a grid and may well fill one.
func ExactLayout(ctx context.Context, session grid.Session, root plan.Node) *Layout {
	if !mayFill(root) {
		return nil
	}
	l := trace(root)
	l.session, l.exact = session, true
	columns := l.columns
	l.infer(ctx, columns)
	foreign := func(a *axis) bool { // range(…) is scanned as a grid, but has no Format
		return !slices.Contains(columns, a.column) || a.from.Scan == nil || a.from.Scan.Dataset.Format == ""
	}
	if len(l.axes) == 0 || len(l.axes) > limits.Rank || slices.ContainsFunc(l.axes, foreign) {
		return nil
	}
	loose := slices.ContainsFunc(columns, func(c *plan.Column) bool { return l.lineages[c].Was(plan.Loose) })
	for _, column := range columns {
		if l.isDimension(column) {
			continue
		}
		f := l.fieldOf(column)
		if loose || len(f.axes) == 0 { // it need not be the same wherever its axes are
			f = l.fieldOnAll(column, f.auxiliary)
		}
		l.fields = append(l.fields, f)
	}
	// Only a field on every axis notices a cell that has no row, or two.
	if !slices.ContainsFunc(l.fields, func(f field) bool { return len(f.axes) == len(l.axes) }) {
		return nil
	}
	l.addPositions()
	return l
}

// mayFill is false for a result that has an order of its own, or has just had rows left out.
func mayFill(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return mayFill(n.Input)
	case *plan.Window:
		return mayFill(n.Input)
	case *plan.Sort, *plan.Limit, *plan.Filter:
		return false
	case *plan.Scan:
		_, filled := n.Selection.Hull(n.Bounds())
		return filled
	}
	return true
}
