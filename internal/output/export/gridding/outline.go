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
	// Dims are the inferred dimensions, as indexes of Columns.
	Dims []int
	// Unnamed are the source's dimensions that the grid would have too, but the rows do not tell.
	Unnamed []string
	Columns []ColumnOutline
	Attrs   types.Attrs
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
}

// NewOutline infers what NewLayout does, but leaves the plan as it is.
func NewOutline(ctx context.Context, session grid.Session, root plan.Node) *Outline {
	l, o, columns := &Layout{Root: root, session: session, lineages: lineagesOf(root)}, new(Outline), root.Columns()
	if l.scan = cellsOf(root); l.scan != nil {
		o.Attrs = l.scan.Dataset.Attrs
	}
	l.infer(ctx, columns)
	for _, a := range l.axes {
		if i := slices.Index(columns, a.column); i >= 0 {
			o.Dims = append(o.Dims, i)
		} else {
			o.Unnamed = append(o.Unnamed, a.column.Name)
		}
	}
	for _, column := range columns {
		o.Columns = append(o.Columns, l.outline(ctx, column, columns))
	}
	return o
}

func (l *Layout) outline(ctx context.Context, column *plan.Column, columns []*plan.Column) ColumnOutline {
	c := ColumnOutline{Attrs: l.variable(column).Attrs}
	if f := l.fieldOf(column); f.auxiliary && !l.isDimension(column) {
		c.Auxiliary = true
		for _, i := range f.axes {
			c.Over = append(c.Over, slices.Index(columns, l.axes[i].column))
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
