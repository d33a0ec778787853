package subgrid

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// axis is some columns of a result whose distinct values, taken together, are one dimension of its grid.
type axis struct {
	columns []int
	table   *keys.Table
	ranks   []int32 // the position of each of the table's keys
	dim     *grid.Dim
}

// gather runs the query, and puts each row in its cell. Cells that no row falls in are NULL.
func (q *Query) gather(ctx context.Context, need Need) (*grid.Dataset, error) {
	batches, err := q.scope.Collect(ctx, q.root)
	if err != nil {
		return nil, err
	}
	dimensions, measured := q.roles(batches)
	if need == Places {
		dimensions, measured = dimensions[len(dimensions)-q.placeAxes(dimensions):], nil
	}
	var dims []*grid.Dim
	var variables []*grid.Variable
	for _, a := range dimensions {
		variables = append(variables, q.number(a, batches)...)
		if dims = append(dims, a.dim); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, a := range dimensions {
		if slices.Contains(a.columns, q.lat) && slices.Contains(a.columns, q.lon) {
			a.dim.Name = "cell"
		}
	}
	if measured != nil {
		values, err := q.place(ctx, dimensions, measured, batches)
		if err != nil {
			return nil, err
		}
		for i, c := range measured {
			variables = append(variables, q.held(c, grid.Data, dims, values[i]))
		}
	}
	for _, b := range batches {
		q.state.Memory.Release(b.Footprint())
	}
	return datasetOf(dims, variables), nil
}

func (q *Query) held(c int, role grid.Role, dims []*grid.Dim, values *vec.Vector) *grid.Variable {
	column := q.root.Columns()[c]
	v := grid.Held(column.Name, role, dims, values)
	v.Attrs = column.Attrs
	return v
}

// placeAxes counts the last dimensions, which are those of the places.
func (q *Query) placeAxes(dimensions []*axis) int {
	if slices.Contains(dimensions[len(dimensions)-1].columns, q.lat) {
		return 1
	}
	return 2
}

// roles sorts the columns into dimensions and values. What follows from one axis of a source makes one dimension, and
// other GROUP BY keys make one together. Where nothing tells, as in a CSV file, times and texts are taken as keys.
func (q *Query) roles(batches []*vec.Batch) (dimensions []*axis, measured []int) {
	type source struct {
		scan *plan.Scan
		axes vec.Dims
	}
	columns, tracer, bySource := q.root.Columns(), new(plan.Tracer), map[source]*axis{}
	lat, lon := tracer.Of(q.root, columns[q.lat]), tracer.Of(q.root, columns[q.lon])
	for c, column := range columns {
		from := tracer.Of(q.root, column)
		_, single := from.Axes.Only()
		switch ofPlaces := from.Scan != nil && from.Scan == lat.Scan && from.Axes&(lat.Axes|lon.Axes) != 0; {
		case c == q.lat || c == q.lon:
		case ofPlaces && (from.IsKey || from.Variable() != nil): // it only describes the places
		case from.Scan != nil && single && !ofPlaces || from.IsKey || lat.Scan == nil && !lat.IsKey && !column.Type.IsNumeric() && column.Type.Kind != types.Bool:
			key := source{from.Scan, from.Axes}
			if bySource[key] == nil {
				bySource[key] = new(axis)
				dimensions = append(dimensions, bySource[key])
			}
			bySource[key].columns = append(bySource[key].columns, c)
		default:
			measured = append(measured, c)
		}
	}
	rows, across, pairs := &axis{columns: []int{q.lat}}, &axis{columns: []int{q.lon}}, &axis{columns: []int{q.lat, q.lon}}
	onAxes := lat.Scan != nil && lon.Scan != nil && lat.Axes&lon.Axes == 0
	if !onAxes { // but the places may fill a good part of a grid all the same
		count := func(a *axis) int { q.number(a, batches); return a.table.Len() }
		onAxes = count(rows)*count(across) <= 4*count(pairs) && rows.table.Len()+across.table.Len() <= pairs.table.Len()
	}
	if onAxes {
		return append(dimensions, rows, across), measured
	}
	return append(dimensions, pairs), measured
}

// over returns an axis's columns of a batch, over the dimensions that they or the mask vary along.
func (a *axis) over(b *vec.Batch) *vec.Batch {
	var span vec.Dims
	part := &vec.Batch{Shape: slices.Clone(b.Shape), Mask: b.Mask}
	for _, c := range a.columns {
		part.Cols, span = append(part.Cols, b.Cols[c]), span|b.Cols[c].Dims
	}
	for d := range part.Shape {
		if !span.Has(d) && (b.Mask == nil || !b.Mask.Dims.Has(d)) {
			part.Shape[d] = 1
		}
	}
	return part
}

// number finds an axis's values, and returns them as coordinates: ascending if it has one column of numbers, and else as they came.
func (q *Query) number(a *axis, batches []*vec.Batch) (coordinates []*grid.Variable) {
	var keyTypes []types.Type
	for _, c := range a.columns {
		keyTypes = append(keyTypes, q.root.Columns()[c].Type)
	}
	a.table = keys.NewTable(keyTypes)
	var flattener vec.Flattener
	for _, b := range batches {
		flat := flattener.Flatten(a.over(b))
		a.table.Insert(flat.Cols, flat.Cells(), make([]int32, flat.Cells()))
	}
	values, order := a.table.Keys(), grid.AppendPositions[int32](nil, grid.Ranges{{Hi: a.table.Len()}})
	if len(values) == 1 && keyTypes[0].Layout() != types.AsString {
		numbers := vec.Doubles(values[0], nil)
		slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(numbers[i], numbers[j]) })
	}
	a.ranks, a.dim = make([]int32, len(order)), &grid.Dim{Len: len(order)}
	for rank, key := range order {
		a.ranks[key] = int32(rank)
	}
	for i, c := range a.columns {
		sorted := new(vec.Vector)
		sorted.Gather(values[i], order)
		coordinates = append(coordinates, q.held(c, grid.Coordinate, []*grid.Dim{a.dim}, sorted))
	}
	return coordinates
}

func (q *Query) place(ctx context.Context, dimensions []*axis, measured []int, batches []*vec.Batch) ([]*vec.Vector, error) {
	cells, width := 1.0, 1
	for _, a := range dimensions {
		cells *= float64(a.dim.Len)
	}
	for _, c := range measured {
		width += q.root.Columns()[c].Type.Layout().Width()
	}
	if cells > math.MaxInt32 {
		return nil, fault.New(fault.ErrLimit, "the query's grid would have %.3g cells, and the most is 2^31; regrid first, and then aggregate or filter", cells)
	}
	if err := q.state.Memory.Reserve(int64(cells)*int64(width), "the grid of a query"); err != nil {
		return nil, err
	}
	values, taken := make([]*vec.Vector, len(measured)), make([]bool, int(cells))
	for i, c := range measured {
		values[i] = new(vec.Vector)
		values[i].Fill(types.NullOf(q.root.Columns()[c].Type), int(cells))
	}
	var flattener vec.Flattener
	for _, b := range batches {
		flat := flattener.Flatten(b)
		places, found := make([]int32, flat.Cells()), make([]int32, flat.Cells())
		for _, a := range dimensions {
			a.table.Insert(a.over(flat).Cols, len(found), found) // which are all there, and unlike Find, it matches a NULL
			for row, key := range found {
				places[row] = places[row]*int32(a.dim.Len) + a.ranks[key]
			}
		}
		for _, cell := range places {
			if taken[cell] {
				return nil, fault.New(fault.ErrQuery, "the query is not a grid: several rows have the same place and the same keys; select the columns that tell them apart, such as time, or aggregate them")
			}
			taken[cell] = true
		}
		for i, c := range measured {
			values[i].Scatter(flat.Cols[c], places)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return values, nil
}
