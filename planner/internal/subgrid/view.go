package subgrid

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// window is a box of a scan, as a grid of its own.
type window struct {
	scan      *plan.Scan
	dims      []*grid.Dim
	positions [][]int32 // in the scan, along each
}

// view returns nil unless the query computes its columns from the cells of a box of one grid.
func (q *Query) view(ctx context.Context) (*grid.Dataset, error) {
	project, ok := q.root.(*plan.Project)
	if !ok {
		return nil, nil
	}
	scan, ok := project.Input.(*plan.Scan)
	if !ok || slices.ContainsFunc(scan.Dims, func(dim *grid.Dim) bool { return dim.Column == nil || !axes.Listable(q.state.Memory, dim.Len) }) {
		return nil, nil
	}
	box, filled := scan.Selection.Hull(scan.Bounds())
	if !filled || slices.ContainsFunc(project.Items, func(item plan.Named) bool { return plan.IsVolatile(item.Expr) || !inOrder(scan, item.Expr) }) {
		return nil, nil
	}
	w := &window{scan: scan}
	for d, dim := range scan.Dims {
		w.dims = append(w.dims, &grid.Dim{Name: dim.Name, Len: box[d].Len()})
		w.positions = append(w.positions, grid.AppendPositions[int32](nil, box[d]))
	}
	var variables []*grid.Variable
	for i, item := range project.Items {
		v, err := w.variable(ctx, q.state.Session, box, item, i == q.lat || i == q.lon)
		if err != nil {
			return nil, err
		}
		variables = append(variables, v)
		// A regridded table takes its cells' bounds from the variable that this names.
		if bounds := boundsOf(scan, item); bounds != nil && (i == q.lat || i == q.lon) {
			variables = append(variables, w.bounds(bounds, v))
		}
	}
	dataset := datasetOf(w.dims, variables)
	dataset.Remote, dataset.Attrs = scan.Dataset.Remote, scan.Dataset.Attrs
	return dataset, nil
}

// inOrder reports whether the variables of an expression have their dimensions in the scan's order.
func inOrder(scan *plan.Scan, e plan.Expr) bool {
	return !slices.ContainsFunc(plan.ColumnsOf(e), func(column *plan.Column) bool {
		read, _ := scan.ReadOf(column)
		return read.Variable == nil || !slices.IsSortedFunc(read.Variable.Dims, func(a, b *grid.Dim) int { return slices.Index(scan.Dims, a) - slices.Index(scan.Dims, b) })
	})
}

func boundsOf(scan *plan.Scan, item plan.Named) *grid.Variable {
	for _, v := range scan.Dataset.Variables {
		if of := item.Column.Origin; of != nil && len(of.Dims) == 1 && v.Name == of.Attrs.Text("bounds") && len(v.Dims) == 2 && v.Dims[0] == of.Dims[0] && v.Unsupported == nil {
			return v
		}
	}
	return nil
}

// bounds returns the window's part of an axis's bounds.
func (w *window) bounds(stored, axis *grid.Variable) *grid.Variable {
	d := slices.Index(w.dims, axis.Dims[0])
	column := &plan.Column{Type: stored.Type}
	own := &window{
		scan:      &plan.Scan{Dims: stored.Dims, Reads: []plan.Read{{Column: column, Variable: stored}}},
		dims:      []*grid.Dim{w.dims[d], stored.Dims[1]},
		positions: [][]int32{w.positions[d], grid.AppendPositions[int32](nil, grid.Ranges{{Hi: stored.Dims[1].Len}})},
	}
	cells := &computed{window: own, expr: column, span: vec.Dim(0) | vec.Dim(1), reads: own.scan.Reads, axes: make([]*vec.Vector, 1)}
	return &grid.Variable{Name: stored.Name, Role: grid.Coordinate, Hidden: true, Type: stored.Type, Dims: own.dims, Chunks: cells.Edges(), Cells: cells}
}

// variable makes a coordinate of what follows from coordinates along one axis, or is a place, and data of the rest.
func (w *window) variable(ctx context.Context, session grid.Session, box grid.Box, item plan.Named, isPlace bool) (*grid.Variable, error) {
	span, _ := w.scan.AxesOf(item.Expr)
	if d, single := span.Only(); single {
		values, err := axes.Along(ctx, session, w.scan, []plan.Expr{item.Expr}, d, box[d])
		if err != nil {
			return nil, err
		}
		v := grid.Held(item.Column.Name, grid.Coordinate, w.dims[d:d+1], values[0].Clone())
		v.Attrs = item.Column.Attrs
		return v, nil
	}
	v, cells := &grid.Variable{Name: item.Column.Name, Type: item.Column.Type, Attrs: item.Column.Attrs}, &computed{window: w, expr: item.Expr}
	if origin := item.Column.Origin; isPlace || origin != nil && origin.Role != grid.Data {
		v.Role = grid.Coordinate
	}
	for _, column := range plan.ColumnsOf(item.Expr) {
		read, _ := w.scan.ReadOf(column)
		var axis *vec.Vector
		if d, onAxis := w.scan.AxisOf(read); onAxis {
			values, err := axes.Along(ctx, session, w.scan, []plan.Expr{column}, d, box[d])
			if err != nil {
				return nil, err
			}
			axis = values[0].Clone()
		}
		cells.reads, cells.axes, cells.span = append(cells.reads, read), append(cells.axes, axis), cells.span|w.spanOf(read.Variable)
	}
	for d, dim := range w.dims {
		if cells.span.Has(d) {
			v.Dims = append(v.Dims, dim)
		}
	}
	v.Cells, v.Chunks = cells, cells.Edges()
	return v, nil
}

func (w *window) spanOf(v *grid.Variable) (span vec.Dims) {
	for _, dim := range v.Dims {
		span |= vec.Dim(slices.Index(w.scan.Dims, dim))
	}
	return span
}
