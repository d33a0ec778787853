package regrid

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/remap"
)

// termBytes is what a weight takes, with its entry in a route.
const termBytes = 40

// weightsAt returns the weights of places, over the numbers of the source's cells.
func (j *Job) weightsAt(ctx context.Context, lats, lons []float64) (*remap.Weights, error) {
	if j.Method == Conservative {
		return nil, fault.New(fault.ErrUnsupported, "conservative regridding is supported only between grids that have an axis of latitude and one of longitude")
	}
	if (&grid.Table{Dims: j.Source.Dims}).Cells() > math.MaxInt32 {
		return nil, fault.New(fault.ErrLimit, "%s and %s have more than 2^31 places to interpolate between; select a part of them in a query", j.Source.Lat.Name, j.Source.Lon.Name)
	}
	terms := int64(4)
	if j.Method == Nearest {
		terms = 1
	}
	if err := j.State.Memory.Reserve(int64(len(lats))*terms*termBytes, "the weights"); err != nil {
		return nil, err
	}
	if j.Source.OnAxes() {
		along, err := j.axisWeights(ctx, lats, lons)
		if err != nil {
			return nil, err
		}
		return remap.Paired(along[0], along[1], j.Source.Dims[1].Len), nil
	}
	mesh, err := j.Source.Mesh(ctx)
	if err != nil {
		return nil, err
	}
	add, shares := mesh.AddLinear, grid.Edges{Len: len(lats), Step: 512}
	if j.Method == Nearest {
		add = mesh.AddNearest
	}
	parts, all := make([]remap.Weights, shares.Count()), new(remap.Weights)
	err = places.Each(ctx, j.State, len(parts), func(share int) error {
		for i := shares.Chunk(share).Lo; i < shares.Chunk(share).Hi; i++ {
			add(&parts[share], lats[i], lons[i])
		}
		return nil
	})
	for i := range parts {
		for target := range parts[i].Len() {
			all.Add(parts[i].Of(target)...)
		}
		parts[i] = remap.Weights{}
	}
	return all, err
}

// cellByCell goes to a grid's cells as if they were points.
func (j *Job) cellByCell(ctx context.Context, target *places.Grid) (func(*origin) grid.Cells, error) {
	if err := target.Reserve(16, "the places of the target"); err != nil {
		return nil, err
	}
	lats, lons, err := target.Degrees(ctx)
	if err != nil {
		return nil, err
	}
	if target.OnAxes() {
		rows, shape := lats, vec.Shape{len(lats), len(lons)}
		lats, lons = make([]float64, target.Cells()), slices.Repeat(lons, len(rows))
		vec.Broadcast(lats, rows, shape, vec.Dim(0), shape.All())
	}
	weights, err := j.weightsAt(ctx, lats, lons)
	return func(o *origin) grid.Cells {
		// As many chunks as the source has, so that each needs few of those.
		chunks := 1.0
		for _, e := range o.chunks[o.others:] {
			chunks *= float64(max(e.Count(), 1))
		}
		s, cuts := &stencil{origin: o, weights: weights}, int(math.Round(math.Pow(chunks, 1/float64(len(target.Dims)))))
		for _, dim := range target.Dims {
			s.targets = append(s.targets, grid.Edges{Len: dim.Len, Step: max((dim.Len+cuts-1)/cuts, 8)})
		}
		return s
	}, err
}

// Points is rows that each have a place.
type Points struct {
	Fields     []types.Field
	Columns    []*vec.Vector
	Lats, Lons []float64
}

// ToPoints returns the source at some points, whose columns become coordinates along a new dimension.
// The points are put in the order of the source's chunks, so that each of those is read for all of its points at once.
func (j *Job) ToPoints(ctx context.Context, points Points) (*grid.Dataset, error) {
	if len(points.Lats) > limits.AxisLength {
		return nil, fault.New(fault.ErrLimit, "there are more than %d points", limits.AxisLength)
	}
	unordered, err := j.weightsAt(ctx, points.Lats, points.Lons)
	if err != nil {
		return nil, err
	}
	chunks, positions := j.placeChunks(), make([]int, len(j.Source.Dims))
	chunkOf, order := slices.Repeat([]int{-1}, unordered.Len()), listed(grid.Ranges{{Hi: unordered.Len()}})
	for point := range chunkOf {
		if terms := unordered.Of(point); len(terms) > 0 {
			chunkOf[point] = locate(terms[0].Source, chunks, positions)
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(uint(chunkOf[a]), uint(chunkOf[b])) })
	weights := &remap.Weights{Terms: make([]remap.Term, 0, len(unordered.Terms))}
	for _, point := range order {
		weights.Add(unordered.Of(int(point))...)
	}
	edges := grid.EdgesBy(len(order), func(i int) int { return chunkOf[order[i]] })
	l := &layout{dims: []*grid.Dim{{Name: "point", Len: len(order)}}, ofPoints: true}
	l.dims[0].Column = &grid.Variable{Name: "point", Role: grid.Index, Type: types.Of(types.Int64), Dims: l.dims}
	for i, field := range points.Fields {
		values := new(vec.Vector)
		values.Gather(points.Columns[i], order)
		l.columns = append(l.columns, grid.Held(field.Name, grid.Coordinate, l.dims, values))
		l.columns[i].Attrs = field.Attrs
	}
	l.cellsOf = func(o *origin) grid.Cells { return &stencil{origin: o, weights: weights, targets: []grid.Edges{edges}} }
	return j.dataset(l), nil
}

// placeChunks returns how the source's places are chunked, in its variable of the most dimensions.
func (j *Job) placeChunks() []grid.Edges {
	edges, rank := make([]grid.Edges, len(j.Source.Dims)), 0
	for d, dim := range j.Source.Dims {
		edges[d] = grid.Edges{Len: dim.Len, Step: max(dim.Len, 1)}
	}
	for _, table := range j.Tables {
		for _, v := range table.Columns {
			if v.Role == grid.Data && len(v.Dims) > rank && len(j.others(v.Dims))+len(edges) == len(v.Dims) {
				for d, dim := range j.Source.Dims {
					edges[d], rank = v.Chunks[slices.Index(v.Dims, dim)], len(v.Dims)
				}
			}
		}
	}
	return edges
}
