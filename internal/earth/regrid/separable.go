package regrid

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/remap"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// alongAxes goes from one pair of axes to another, so it needs weights for each row and each column, not for each cell.
func (j *Job) alongAxes(ctx context.Context, target *places.Grid) (func(*origin) grid.Cells, error) {
	var weights [2]*remap.Weights
	if j.Method == Conservative {
		rows, columns, err := j.Source.Intervals(ctx)
		if err != nil {
			return nil, err
		}
		toRows, toColumns, err := target.Intervals(ctx)
		if err != nil {
			return nil, err
		}
		weights = [2]*remap.Weights{remap.Overlaps(rows, toRows, earth.Latitude), remap.Overlaps(columns, toColumns, earth.Longitude)}
	} else {
		lats, lons, err := target.Degrees(ctx)
		if err == nil {
			weights, err = j.axisWeights(ctx, lats, lons)
		}
		if err != nil {
			return nil, err
		}
	}
	return func(o *origin) grid.Cells { return &separable{o, weights, j.Method} }, nil
}

// axisWeights returns the weights of latitudes and of longitudes, on a source that is on axes.
func (j *Job) axisWeights(ctx context.Context, lats, lons []float64) (weights [2]*remap.Weights, err error) {
	rows, columns, err := j.Source.Degrees(ctx)
	if err == nil {
		err = j.State.Memory.Reserve(int64(len(lats)+len(lons))*2*termBytes, "the weights")
	}
	if err != nil {
		return weights, err
	}
	along := remap.Linear
	if j.Method == Nearest {
		along = remap.Nearest
	}
	return [2]*remap.Weights{along(sphere.NewLine(rows, earth.Latitude), lats), along(sphere.NewLine(columns, earth.Longitude), lons)}, nil
}

// separable is the cells of a variable that has weights for rows and for columns.
type separable struct {
	*origin
	weights [2]*remap.Weights
	method  Method
}

// Edges implements grid.Cells.
func (s *separable) Edges() []grid.Edges {
	edges := slices.Clone(s.chunks)
	for i, w := range s.weights {
		edges[s.others+i] = grid.EdgesBy(w.Len(), func(target int) int {
			if terms := w.Of(target); len(terms) > 0 {
				return s.chunks[s.others+i].Find(terms[len(terms)/2].Source)
			}
			return -1
		})
	}
	return edges
}

// part is some targets along one axis: the source's positions that they need, and their weights over just those.
type part struct {
	positions grid.Ranges
	weights   remap.Weights
}

// partOf reads through a gap of a few positions within a chunk, which costs less than stopping.
func (s *separable) partOf(axis int, targets []int32) *part {
	w, edges, gap := s.weights[axis], s.chunks[s.others+axis], [...]int{1, 32}[axis]
	var needed []int
	for _, target := range targets {
		for _, term := range w.Of(int(target)) {
			needed = append(needed, term.Source)
		}
	}
	slices.Sort(needed)
	needed = slices.Compact(needed)
	p, ranks, count := new(part), make([]int, len(needed)), 0
	for i, position := range needed {
		lo := position
		if i > 0 && position-needed[i-1] <= gap && edges.Find(position) == edges.Find(needed[i-1]) {
			lo = needed[i-1] + 1
		}
		count += position + 1 - lo
		p.positions, ranks[i] = p.positions.Add(grid.Range{Lo: lo, Hi: position + 1}), count-1
	}
	var terms []remap.Term
	for _, target := range targets {
		terms = append(terms[:0], w.Of(int(target))...)
		for t := range terms {
			i, _ := slices.BinarySearch(needed, terms[t].Source)
			terms[t].Source = ranks[i]
		}
		p.weights.Add(terms...)
	}
	return p
}

func listed(positions grid.Ranges) []int32 { return grid.AppendPositions[int32](nil, positions) }

// Arrays implements grid.Cells.
func (s *separable) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return s.arrays(box[:s.others], grid.Box{s.partOf(0, listed(box[s.others])).positions, s.partOf(1, listed(box[s.others+1])).positions})
}

// Read implements grid.Cells.
func (s *separable) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	dst.Fill(types.NullOf(s.result), box.Cells())
	rows, columns := listed(box[s.others]), s.partOf(1, listed(box[s.others+1]))
	width, perRow := columns.positions.Len(), float64(len(s.weights[0].Terms))/float64(s.weights[0].Len())
	if width == 0 || perRow == 0 {
		return nil
	}
	var bands []*part
	for band := range slices.Chunk(rows, max(int(readCells/(float64(width)*math.Ceil(perRow))), 1)) {
		bands = append(bands, s.partOf(0, band))
	}
	b := s.buffers.Get().(*buffer)
	defer s.buffers.Put(b)
	apply, field := &remap.Separable{Columns: &columns.weights, Partial: s.method == Conservative}, len(rows)*columns.weights.Len()
	for before, slab := range box[:s.others].Slabs(readCells / int(float64(len(rows)*width)*math.Ceil(perRow))) {
		at := before * field
		for _, band := range bands {
			if apply.Rows = &band.weights; band.positions != nil {
				values, err := s.read(ctx, w, slab, grid.Box{band.positions, columns.positions}, b)
				if err != nil {
					return err
				}
				s.weigh(apply, dst, at, field, values, slab.Cells(), width, b)
			}
			at += band.weights.Len() * columns.weights.Len()
		}
	}
	return nil
}

// weigh fills a band in each of some fields of dst, from as many bands of the source.
func (s *separable) weigh(apply *remap.Separable, dst *vec.Vector, at, field int, values *vec.Vector, fields, width int, b *buffer) {
	size := values.Len() / fields
	if !s.result.IsFloat() { // which only the nearest cell can give
		for i := range fields * apply.Rows.Len() {
			for _, row := range apply.Rows.Of(i % apply.Rows.Len()) {
				for target := range apply.Columns.Len() {
					for _, column := range apply.Columns.Of(target) {
						f, r := i/apply.Rows.Len(), i%apply.Rows.Len()
						dst.Set(at+f*field+r*apply.Columns.Len()+target, values.Value(f*size+row.Source*width+column.Source))
					}
				}
			}
		}
		return
	}
	var doubles []float64
	if s.result.Kind == types.Float64 {
		doubles = b.asDoubles(values)
	}
	for f := range fields {
		if doubles != nil {
			remap.ApplyTo(apply, vec.Values[float64](dst)[at+f*field:], doubles[f*size:], width)
		} else {
			remap.ApplyTo(apply, vec.Values[float32](dst)[at+f*field:], vec.Values[float32](values)[f*size:], width)
		}
	}
}

func (b *buffer) asDoubles(values *vec.Vector) []float64 {
	if values.Type.Kind != types.Float64 {
		b.doubles = vec.Resize(b.doubles, values.Len())
	}
	return vec.Doubles(values, b.doubles)
}
