package gridding

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// mostPreloaded is the most cells of a companion that are read before the rows, so that its encoding need not wait for them.
const mostPreloaded = 1 << 22

// preload reads the companions whose values decide how they are stored: all but floats.
func (l *Layout) preload(ctx context.Context, g *Grid, env Env) error {
	for _, v := range g.Variables {
		cells := Cells(v.Shape)
		if !v.Companion || v.Values != nil || v.Type.IsFloat() || cells == 0 || cells > mostPreloaded || !env.Memory.TryReserve(int64(cells*bytesOf(v.Type))) {
			continue
		}
		values, err := l.readCompanion(ctx, v, make([]int, len(v.Shape)), v.Shape)
		if err != nil {
			return err
		}
		v.Values = values
	}
	return nil
}

// putRest gives a sink the variables that no row holds: the axes and the companions.
func (l *Layout) putRest(ctx context.Context, g *Grid, env Env, sink Sink) error {
	for i, v := range g.Variables {
		if v == nil || !v.Axis && !v.Companion {
			continue
		}
		tiling := TilingOf(v)
		err := env.Each(tiling.Count, func(worker, number int) (err error) {
			c := Chunk{Variable: i}
			if c.Corner, c.Shape = tiling.Box(number); v.Values != nil {
				c.Values = BoxOf(v.Values, v.Shape, c.Corner, c.Shape)
			} else if c.Values, err = l.readCompanion(ctx, v, c.Corner, c.Shape); err != nil {
				return err
			}
			return sink.Put(worker, c)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// BoxOf returns a copy of a box of an array.
func BoxOf(array *vec.Vector, full, corner, shape []int) *vec.Vector {
	box := vec.New(array.Type, Cells(shape))
	for r := range vec.Stretches(shape, corner, full) {
		copyRuns(box, array, []run{{cell: r.Outer, address: r.Inner, len: r.Len}})
	}
	return box
}

// readCompanion reads a box of a companion from its source, whose positions may be in another order.
func (l *Layout) readCompanion(ctx context.Context, v *Variable, corner, shape []int) (*vec.Vector, error) {
	box, offsets, strides := make(grid.Box, len(shape)), make([][]int, len(shape)), vec.Strides(shape)
	for d, dim := range v.Dims {
		positions := grid.AppendPositions[int32](nil, grid.Ranges{{Lo: corner[d], Hi: corner[d] + shape[d]}})
		if dim < len(l.axes) {
			positions = l.axes[dim].sourcePositions(corner[d], shape[d])
		}
		sorted := slices.Sorted(slices.Values(positions))
		for i, position := range positions {
			rank, _ := slices.BinarySearch(sorted, position)
			box[d], offsets[d] = box[d].Add(grid.Range{Lo: int(sorted[i]), Hi: int(sorted[i]) + 1}), append(offsets[d], rank*strides[d])
		}
	}
	reader := l.session.NewReader(v.Source, grid.Revisited, nil)
	defer reader.Close()
	stored, values := new(vec.Vector), new(vec.Vector)
	if err := reader.Read(ctx, box, stored); err != nil {
		return nil, err
	}
	gather(values, stored, offsets)
	if v.Bounds != nil && v.Bounds.Axis && v.Bounds.Source == nil {
		return values, l.turnBounds(ctx, v, corner, shape, values)
	}
	return values, nil
}

// turnBounds moves the bounds of each cell by as many turns as its longitude has moved.
func (l *Layout) turnBounds(ctx context.Context, v *Variable, corner, shape []int, bounds *vec.Vector) error {
	dim := v.Bounds.Dims[0]
	before, err := l.session.Axis(ctx, v.Bounds.Place)
	if err != nil {
		return err
	}
	degrees := func(v *vec.Vector, i int) float64 { return v.Value(i).Float + float64(v.Value(i).Int) }
	a, d := l.axes[dim], slices.Index(v.Dims, dim)
	for i, stride := 0, vec.Strides(shape)[d]; i < bounds.Len(); i++ {
		at, bound := corner[d]+i/stride%shape[d], bounds.Value(i)
		turns := 360 * math.Round((degrees(a.values, at)-degrees(before, int(a.sources[at])))/360)
		bound.Float, bound.Int = bound.Float+turns, bound.Int+int64(turns)
		bounds.Set(i, bound)
	}
	return nil
}
