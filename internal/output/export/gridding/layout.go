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
	"github.com/ravelsql/ravel/internal/output/export/meaning"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Layout is the part that each column of a result plays in its grid.
type Layout struct {
	// Root is the plan to run. It may have more columns than the query, which locate its rows.
	Root plan.Node

	session  grid.Session
	lineages map[*plan.Column]plan.Lineage
	columns  []*plan.Column // the query's own
	scan     *plan.Scan     // if the rows are its cells
	limited  bool           // by a LIMIT
	complete bool           // the rows are all of the scan's cells
	exact    bool           // the grid is the rows alone, with no metadata or companions
	axes     []*axis
	fields   []field
	options  Options
	meaning  *meaning.Result
	// firstField is where the fields begin among the grid's variables.
	firstField int
}

// Options are what the user says of a grid.
type Options struct {
	// Dims names the dimensions, which are otherwise inferred. Chunks gives the chunk length of any of them.
	Dims   []string
	Chunks map[string]int
	// Along is inferred to be one, if it is a column, even where it has a single value.
	Along string
	// Query, Edits and Alone are those of meaning.Circumstances.
	Query string
	Edits meaning.Edits
	Alone bool
}

// field is a column that is not a dimension.
type field struct {
	column    *plan.Column
	axes      []int
	auxiliary bool
}

// NewLayout works out the dimensions of a plan's result. It takes the plan over.
func NewLayout(ctx context.Context, session grid.Session, root plan.Node, options Options) (*Layout, error) {
	dropOrder(&root)
	l := trace(root)
	l.session, l.options = session, options
	if err := l.arrange(ctx); err != nil {
		return nil, err
	}
	if len(l.axes) > limits.Rank {
		return nil, fault.New(fault.ErrLimit, "a grid can have at most %d dimensions, and the result has %d", limits.Rank, len(l.axes))
	}
	l.addPositions()
	return l, nil
}

// arrange sorts the columns into dimensions and fields.
func (l *Layout) arrange(ctx context.Context) error {
	if len(l.options.Dims) == 0 {
		l.infer(ctx, l.columns)
	} else if err := l.choose(ctx, l.columns, l.options.Dims); err != nil {
		return err
	}
	for _, column := range l.columns {
		if !l.isDimension(column) {
			l.fields = append(l.fields, l.fieldOf(column))
		}
	}
	return nil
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

func (l *Layout) addDimension(ctx context.Context, column *plan.Column) {
	a := &axis{session: l.session, column: column, key: column, from: l.lineages[column], of: l.meaning.Quantity(column)}
	_, own := a.from.OwnAxis()
	if a.source = a.from.Variable(); a.source != nil && !a.source.OnAxis() {
		a.source = nil
	}
	a.positional, a.identifies = own && l.scan != nil, own || l.isUnique(ctx, a.source) || a.standsForAxis() && a.isDistinct(ctx)
	l.axes = append(l.axes, a)
}

func (l *Layout) isDimension(column *plan.Column) bool {
	return slices.ContainsFunc(l.axes, func(a *axis) bool { return a.column == column })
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
	isCoordinate := from.Variable() != nil || from.Scan != nil && l.meaning.Quantity(column).Place != nil || isParsedTime(from)
	if over, open := l.axesOver(from); from.Scan != nil && (isCoordinate || from.IsKey) {
		if open == 0 || l.scan != nil && open&^fixedAxes(l.scan) == 0 {
			return field{column: column, axes: over, auxiliary: true}
		}
	}
	return l.fieldOnAll(column, isCoordinate)
}

func (l *Layout) fieldOnAll(column *plan.Column, auxiliary bool) field {
	f := field{column: column, auxiliary: auxiliary}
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
