package gridding

import (
	"context"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/meaning"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// infer takes, in turn, the sources' own axes, times that are parsed along one, those that auxiliary coordinates
// stand for, and the keys and functions of axes that these do not decide.
func (l *Layout) infer(ctx context.Context, columns []*plan.Column) {
	each := func(wanted func(plan.Lineage) bool) {
		for _, column := range columns {
			if from := l.lineages[column]; !l.isDimension(column) && !l.decides(from) && wanted(from) {
				l.addDimension(ctx, column)
			}
		}
	}
	each(func(from plan.Lineage) bool { _, own := from.OwnAxis(); return own })
	each(isParsedTime)
	for _, column := range columns {
		if l.options.Along != "" && strings.EqualFold(column.Name, l.options.Along) && !l.isDimension(column) && !l.decides(l.lineages[column]) {
			l.addDimension(ctx, column)
		}
	}
	shown := len(l.axes)
	if l.scan != nil {
		l.addUnnamedAxes(columns)
	}
	unnamed := len(l.axes) > shown
	each(func(from plan.Lineage) bool { return !l.isFixed(from) && l.isUnique(ctx, from.Variable()) })
	each(func(from plan.Lineage) bool { return from.IsKey })
	each(func(from plan.Lineage) bool {
		_, single := from.Axes.Only()
		return from.Keys != nil || single && !l.isFixed(from)
	})
	slices.SortStableFunc(l.axes, func(a, b *axis) int {
		if unnamed {
			return a.sourceAxis() - b.sourceAxis()
		}
		return slices.Index(columns, a.column) - slices.Index(columns, b.column)
	})
}

// addUnnamedAxes adds the axes that the result has no column for, but auxiliary
// coordinates on; or all of them, if nothing in the result locates a row.
func (l *Layout) addUnnamedAxes(columns []*plan.Column) {
	var wanted vec.Dims
	located := false
	for _, column := range columns {
		from := l.lineages[column]
		if located = located || from.Axes != 0; from.Variable() != nil {
			wanted |= from.Axes
		}
	}
	for d, dim := range l.scan.Dims {
		from := plan.Lineage{Scan: l.scan, Axes: vec.Dim(d)}
		if l.limited {
			from.Way = plan.Narrowed
		}
		if dim.Column != nil && (wanted.Has(d) || !located) && !l.decides(from) && !l.isFixed(from) {
			column := &plan.Column{Name: dim.Name, Type: dim.Column.Type, Attrs: dim.Column.Attrs, Origin: dim.Column}
			l.axes = append(l.axes, &axis{
				session: l.session, column: column, from: from, of: meaning.OfVariable(dim.Column, l.scan.Dataset),
				source: dim.Column, identifies: true, positional: true,
			})
		}
	}
}

// isFixed reports whether the query selects just one position on each axis of an ungrouped column.
func (l *Layout) isFixed(from plan.Lineage) bool {
	return from.Keys == nil && from.Scan != nil && from.Axes&^fixedAxes(from.Scan) == 0
}

func fixedAxes(scan *plan.Scan) (fixed vec.Dims) {
	hull, _ := scan.Selection.Hull(scan.Bounds())
	for d, positions := range hull {
		if positions.Len() == 1 {
			fixed |= vec.Dim(d)
		}
	}
	return fixed
}

// decides reports whether a column's value follows from the dimensions so far.
func (l *Layout) decides(from plan.Lineage) bool {
	_, open := l.axesOver(from)
	return from.Scan != nil && open == 0 || from.Keys != nil && !slices.ContainsFunc(from.Keys, func(key *plan.Column) bool {
		return !slices.ContainsFunc(l.axes, func(a *axis) bool { return a.from.IsKey && a.from.Keys[0] == key })
	})
}
