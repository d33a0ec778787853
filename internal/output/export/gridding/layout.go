package gridding

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Layout is the part that each column of a result plays in its grid.
type Layout struct {
	// Root is the plan to run. It may have more columns than the query, which locate its rows.
	Root plan.Node

	session  grid.Session
	lineages map[*plan.Column]plan.Lineage
	scan     *plan.Scan // if the rows are its cells
	axes     []*axis
	fields   []field
	chunks   map[string]int
}

// field is a column that is not a dimension.
type field struct {
	column    *plan.Column
	axes      []int
	auxiliary bool
}

// NewLayout works out the dimensions of a plan's result, unless dims names them.
// Chunks gives the chunk length of any of them. It takes the plan over.
func NewLayout(ctx context.Context, session grid.Session, root plan.Node, dims []string, chunks map[string]int) (*Layout, error) {
	dropOrder(&root)
	l, columns := &Layout{Root: root, session: session, lineages: lineagesOf(root), chunks: chunks}, slices.Clone(root.Columns())
	l.scan = cellsOf(root)
	if len(dims) == 0 {
		l.infer(ctx, columns)
	} else if err := l.choose(ctx, columns, dims); err != nil {
		return nil, err
	}
	if len(l.axes) > limits.Rank {
		return nil, fault.New(fault.ErrLimit, "a grid can have at most %d dimensions, and the result has %d", limits.Rank, len(l.axes))
	}
	for _, column := range columns {
		if !l.isDimension(column) {
			l.fields = append(l.fields, l.fieldOf(column))
		}
	}
	l.addPositions()
	return l, nil
}

func (l *Layout) choose(ctx context.Context, columns []*plan.Column, dims []string) error {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	for _, name := range dims {
		switch found := catalog.Match(name, names); {
		case len(found) == 0:
			return fault.New(fault.ErrQuery, "the dimension %q is not a column of the result%s", name, suggest.HintOrList(name, "columns", names))
		case len(found) > 1:
			return fault.New(fault.ErrQuery, "the dimension %q matches several columns of the result; rename them with AS", name)
		case l.isDimension(columns[found[0]]):
			return fault.New(fault.ErrQuery, "the dimension %q is given twice", name)
		default:
			l.addDimension(ctx, columns[found[0]])
		}
	}
	return nil
}

// infer takes, in turn, the sources' own axes, those that auxiliary coordinates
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
		if isLimited(l.Root) {
			from.Way = plan.Narrowed
		}
		if dim.Column != nil && (wanted.Has(d) || !located) && !l.decides(from) && !l.isFixed(from) {
			column := &plan.Column{Name: dim.Name, Type: dim.Column.Type, Attrs: dim.Column.Attrs, Origin: dim.Column}
			l.axes = append(l.axes, &axis{session: l.session, column: column, from: from, source: dim.Column, identifies: true, positional: true})
		}
	}
}

func isLimited(root plan.Node) bool {
	for n := range plan.Walk(root) {
		if _, ok := n.(*plan.Limit); ok {
			return true
		}
	}
	return false
}

func (l *Layout) addDimension(ctx context.Context, column *plan.Column) {
	a := &axis{session: l.session, column: column, key: column, from: l.lineages[column]}
	_, own := a.from.OwnAxis()
	if a.source = a.from.Variable(); a.source != nil && !a.source.OnAxis() {
		a.source = nil
	}
	a.positional, a.identifies = own && l.scan != nil, own || l.isUnique(ctx, a.source)
	l.axes = append(l.axes, a)
}

func (l *Layout) isDimension(column *plan.Column) bool {
	return slices.ContainsFunc(l.axes, func(a *axis) bool { return a.column == column })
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

// axesOver returns the dimensions that stand for a column's axes, and the axes that none does.
func (l *Layout) axesOver(from plan.Lineage) (over []int, open vec.Dims) {
	open = from.Axes
	for i, a := range l.axes {
		if a.identifies && a.from.Scan == from.Scan && a.from.Axes&open != 0 {
			over, open = append(over, i), open&^a.from.Axes
		}
	}
	return over, open
}

// fieldOf keeps a coordinate, or a key that follows from the dimensions, on only those that it varies along.
func (l *Layout) fieldOf(column *plan.Column) field {
	from := l.lineages[column]
	if over, open := l.axesOver(from); from.Scan != nil && (from.Variable() != nil || from.IsKey) {
		if open == 0 || l.scan != nil && open&^fixedAxes(l.scan) == 0 {
			return field{column: column, axes: over, auxiliary: true}
		}
	}
	f := field{column: column, auxiliary: from.Variable() != nil}
	for i := range l.axes {
		f.axes = append(f.axes, i)
	}
	return f
}

// addPositions makes the plan yield each row's position on the axes that are the
// scan's own. Unlike coordinates, positions never repeat and need no hashing.
func (l *Layout) addPositions() {
	for _, a := range l.axes {
		if a.positional {
			a.key = plan.CarryPosition(l.Root, l.scan, a.sourceAxis())
		}
	}
}

// isUnique reports whether a variable is a coordinate of one dimension in which no value repeats.
func (l *Layout) isUnique(ctx context.Context, v *grid.Variable) bool {
	if v == nil || v.Axis == nil {
		return false
	}
	values, err := l.session.Axis(ctx, v)
	return err == nil && tableOf(values).Len() == values.Len() // the scan reports an error
}

func tableOf(values *vec.Vector) *keys.Table {
	table := keys.NewTable([]types.Type{values.Type})
	table.Insert([]*vec.Vector{values}, values.Len(), make([]int32, values.Len()))
	return table
}
