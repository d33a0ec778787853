package gridding

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Outline is how a result's rows make a grid, for a program that places them itself.
type Outline struct {
	// Dims are the dimensions, as indexes of Columns.
	Dims []int
	// Unnamed are the source's dimensions that the grid would have too, but the rows do not tell.
	Unnamed    []string
	Columns    []ColumnOutline
	Attrs      types.Attrs
	Companions []Companion
}

// ColumnOutline is the part that one column plays.
type ColumnOutline struct {
	Attrs types.Attrs
	// Auxiliary is set for a coordinate that is no dimension. It varies only along the columns in Over.
	Auxiliary bool
	Over      []int
	// Counts is set for a dimension that has no coordinate in the source.
	Counts bool
	// As a dimension, the column ascends, unless the source's axis Falls, or has no direction and is given as Order.
	Falls bool
	Order *vec.Vector
	// Keys are the values that a dimension can have, in the order of the companions' cells.
	Keys *vec.Vector
}

// Companion is a variable that goes with the rows, with its Values.
type Companion struct {
	*Variable
	DimNames []string
}

// Sketch is what NewLayout needs of a plan, kept for outlines to be made from later.
type Sketch struct {
	layout Layout
}

// NewSketch leaves a plan as it is. The query is for the history.
func NewSketch(root plan.Node, query string) *Sketch {
	s := &Sketch{*trace(root)}
	s.layout.Root, s.layout.options.Query = nil, query
	// Splitting a query into tasks changes its scans.
	copies := map[*plan.Scan]*plan.Scan{nil: nil}
	copyOf := func(scan *plan.Scan) *plan.Scan {
		if _, done := copies[scan]; !done {
			copies[scan] = new(*scan)
		}
		return copies[scan]
	}
	for column, from := range s.layout.lineages {
		from.Scan = copyOf(from.Scan)
		s.layout.lineages[column] = from
	}
	s.layout.scan = copyOf(s.layout.scan)
	return s
}

// Datasets returns the gridded sources, from which companions would be read.
func (s *Sketch) Datasets() []*grid.Dataset { return s.layout.meaning.Datasets }

// Outline infers what NewLayout does. Unless the options say Alone, it reads the companions,
// at all the positions that the rows could have, and charges reserve for each.
func (s *Sketch) Outline(ctx context.Context, session grid.Session, options Options, reserve func(bytes int64) error) (*Outline, error) {
	l, o := new(s.layout), new(Outline)
	l.session, options.Query = session, l.options.Query
	l.options = options
	if err := l.arrange(ctx); err != nil {
		return nil, err
	}
	for _, a := range l.axes {
		if i := slices.Index(l.columns, a.column); i >= 0 {
			o.Dims = append(o.Dims, i)
		} else {
			o.Unnamed = append(o.Unnamed, a.column.Name)
		}
		a.from.Way, a.key, a.positional = a.from.Way&^plan.Narrowed, a.column, false
		if a.from.Expr == nil {
			a.from.Axes = 0
		}
	}
	if !options.Alone {
		if err := l.predictAxes(ctx); err != nil {
			return nil, err
		}
	}
	g, err := l.describe(ctx)
	if err != nil {
		return nil, err
	}
	o.Attrs = g.Attrs
	for _, column := range l.columns {
		o.Columns = append(o.Columns, l.outline(ctx, g, column))
	}
	o.Companions, err = l.readCompanions(ctx, g, reserve)
	return o, err
}

func (l *Layout) outline(ctx context.Context, g *Grid, column *plan.Column) (c ColumnOutline) {
	if at := slices.IndexFunc(l.axes, func(a *axis) bool { return a.column == column }); at >= 0 {
		c.Attrs, c.Keys = g.Variables[at].Attrs, l.axes[at].values
	} else {
		v := g.Variables[l.firstField+slices.IndexFunc(l.fields, func(f field) bool { return f.column == column })]
		c.Attrs, c.Auxiliary = v.Attrs, v.Auxiliary
		for i := 0; v.Auxiliary && i < len(v.Dims); i++ {
			c.Over = append(c.Over, slices.Index(l.columns, l.axes[v.Dims[i]].column))
		}
	}
	source := l.lineages[column].Variable()
	if source == nil {
		return c
	}
	if c.Counts = source.Role == grid.Index; source.Axis == nil || source.Type != column.Type {
		return c
	}
	if values, err := l.session.Axis(ctx, source); err == nil { // the scan reports an error
		if rises, falls := directions(values); rises && falls {
			c.Order = values
		} else {
			c.Falls = falls
		}
	}
	return c
}

func (l *Layout) readCompanions(ctx context.Context, g *Grid, reserve func(bytes int64) error) (all []Companion, err error) {
	for _, v := range g.Variables[l.firstField+len(l.fields):] {
		if err := reserve(int64(Cells(v.Shape) * bytesOf(v.Type))); err != nil {
			return nil, err
		}
		if v.Values == nil && Cells(v.Shape) == 0 {
			v.Values = vec.New(v.Type, 0)
		} else if v.Values == nil {
			if v.Values, err = l.readCompanion(ctx, v, make([]int, len(v.Shape)), v.Shape); err != nil {
				return nil, err
			}
		}
		c := Companion{Variable: v}
		for _, d := range v.Dims {
			c.DimNames = append(c.DimNames, g.Dims[d].Name)
		}
		all = append(all, c)
	}
	return all, nil
}
