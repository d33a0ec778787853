package gridding

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/output/export/meaning"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// trace returns a layout that has all that it needs to know of a plan, and no dimensions yet.
func trace(root plan.Node) *Layout {
	l := &Layout{
		Root: root, columns: slices.Clone(root.Columns()), lineages: map[*plan.Column]plan.Lineage{}, meaning: meaning.Of(root),
		scan: cellsOf(root), complete: true,
	}
	tracer, series := plan.Tracer{Equalities: true}, plan.Tracer{Series: true}
	for _, column := range l.columns {
		l.lineages[column] = tracer.Of(root, column)
		if from := series.Of(root, column); l.lineages[column].Scan == nil && isParsedTime(from) {
			l.lineages[column] = from
		}
	}
	for n := range plan.Walk(root) {
		switch n := n.(type) {
		case *plan.Project:
		case *plan.Scan:
			l.complete = l.complete && n.Selection == grid.Everything
		case *plan.Limit:
			l.limited, l.complete = true, false
		default:
			l.complete = false
		}
	}
	return l
}

// isParsedTime reports whether a value is a time that is made of variables along one axis which are not times, as WRF's text is.
func isParsedTime(from plan.Lineage) bool {
	d, single := from.Axes.Only()
	if !single || from.Expr == nil || !from.Expr.ResultType().IsInstant() || from.Scan.Dims[d].Column == nil {
		return false
	}
	return !slices.ContainsFunc(plan.ColumnsOf(from.Expr), func(column *plan.Column) bool { return column.Type.IsInstant() })
}

// cellsOf returns the scan whose cells a plan's rows are, or nil.
func cellsOf(n plan.Node) *plan.Scan {
	for {
		switch node := n.(type) {
		case *plan.Scan:
			return node
		case *plan.Join:
			if !node.OneEach {
				return nil
			}
		case *plan.Project, *plan.Filter, *plan.Sort, *plan.Limit, *plan.Window, *plan.Blocks:
		default:
			return nil
		}
		n = *n.Inputs()[0]
	}
}

// dropOrder removes a final ORDER BY: a cell's place does not depend on when its row arrives.
func dropOrder(at *plan.Node) {
	switch n := (*at).(type) {
	case *plan.Project:
		dropOrder(&n.Input)
	case *plan.Sort:
		if n.Keep == plan.NoLimit {
			*at = n.Input
		}
	}
}
