package window

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// placed is a store's rows, partition after partition.
type placed struct {
	// edges holds where each partition begins, and then where the last ends.
	edges   []int32
	cols    []*vec.Vector // as stored, or nil if they are not needed
	results []*vec.Vector // by call
}

// compute returns the results of the calls, which the tiles' `at` then index.
func (s *store) compute(ctx context.Context) ([]*vec.Vector, error) {
	scratch := s.memory.Child()
	defer s.env.Then(scratch.ReleaseAll)
	p, err := s.prepare(ctx, scratch)
	if err != nil {
		return nil, err
	}
	return p.results, s.evaluate(ctx, p, scratch)
}

// prepare places the rows, and makes room for their results.
func (s *store) prepare(ctx context.Context, scratch *budget.Budget) (*placed, error) {
	p := &placed{cols: make([]*vec.Vector, len(s.exprs)+1)}
	err := s.env.Serially(func() error {
		return s.env.Await(func() (err error) {
			if p.edges, err = s.locate(ctx, scratch); err == nil {
				scratch.Release(max(0, scratch.Used()-4*int64(cap(p.edges))))
				s.allocate(p)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return p, s.place(ctx, p)
}

// allocate makes the vectors of the placed rows and of their results.
func (s *store) allocate(p *placed) {
	for _, c := range s.placedCols {
		p.cols[c] = s.newColumn(s.typeOf(c), slices.ContainsFunc(s.tiles, func(t *tile) bool { return t.Cols[c].Nulls != nil }))
	}
	for _, call := range s.node.Calls {
		p.results = append(p.results, s.newColumn(call.Column.Type, !call.Column.Type.IsFloat()))
	}
}

// newColumn returns a vector for all rows, which workers can write to at once.
func (s *store) newColumn(t types.Type, nullable bool) *vec.Vector {
	col := vec.New(t, s.rows)
	if nullable {
		col.MakeNulls()
	}
	return col
}

// locate is a counting sort by partition. It sets each tile's `at`, and returns the partitions' edges.
func (s *store) locate(ctx context.Context, memory *budget.Budget) ([]int32, error) {
	slices.SortFunc(s.tiles, func(a, b *tile) int { return cmp.Compare(a.first, b.first) })
	next, err := s.count(ctx, memory)
	if err != nil {
		return nil, err
	}
	edges, total := make([]int32, 1, len(next)+1), int32(0)
	for id, count := range next {
		if next[id], total = total, total+count; count > 0 {
			edges = append(edges, total)
		}
	}
	for _, t := range s.tiles {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for row, id := range t.at {
			t.at[row] = next[id]
			next[id]++
		}
	}
	return edges, nil
}

// count fills each tile's `at` with the number of each row's partition, and returns their sizes.
// On the way it finds out whether they are ascending.
func (s *store) count(ctx context.Context, memory *budget.Budget) ([]int32, error) {
	var keyTypes []types.Type
	for _, c := range s.partitionBy {
		keyTypes = append(keyTypes, s.typeOf(c))
	}
	numberer, ascent := newNumberer(keyTypes, memory, s.env.Off), s.newAscent()
	var (
		counts, cells []int32
		keys          []*vec.Vector
		mask          vec.Expander
	)
	for _, t := range s.tiles {
		keys = pick(keys, t.Cols, s.partitionBy)
		ids, dims, err := numberer.number(t.Shape, keys)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		all := t.Shape.All()
		if t.Mask == nil {
			t.at = make([]int32, t.Cells())
			vec.Broadcast(t.at, ids, t.Shape, dims, all)
		} else {
			cells = vec.Resize(cells, t.Cells())
			vec.Broadcast(cells, ids, t.Shape, dims, all)
			t.at = vec.TrueRows(nil, mask.Over(t.Mask, t.Shape, all).Bytes())
			for row, cell := range t.at {
				t.at[row] = cells[cell]
			}
		}
		counts = append(counts, make([]int32, max(numberer.table.Len(), 1)-len(counts))...)
		for _, id := range t.at {
			counts[id]++
		}
		ascent.check(t, t.at, len(counts))
	}
	if s.ascending = ascent.holds; s.ascending {
		s.placedCols = s.withOperands(nil)
	}
	return counts, nil
}

// place copies the columns that the calls read from the tiles to p.
func (s *store) place(ctx context.Context, p *placed) error {
	// Neighbouring tiles write to the same cache lines, so a worker takes a long stretch of them.
	parts := min(s.env.Threads, len(s.tiles))
	return s.env.Share(ctx, parts, func(ctx context.Context, _ *pipe.Worker, part int) error {
		var flattener vec.Flattener
		for _, t := range s.tiles[part*len(s.tiles)/parts : (part+1)*len(s.tiles)/parts] {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.placeTile(p, t, &flattener)
		}
		return nil
	})
}

func (s *store) placeTile(p *placed, t *tile, flattener *vec.Flattener) {
	needed := vec.Batch{Shape: t.Shape, Mask: t.Mask, Cols: pick(nil, t.Cols, s.placedCols)}
	for i, col := range flattener.Flatten(&needed).Cols {
		p.cols[s.placedCols[i]].Scatter(col, t.at)
	}
}

// evaluate fills p.results, on as many workers as there is memory for.
func (s *store) evaluate(ctx context.Context, p *placed, scratch *budget.Budget) error {
	rowBytes := s.workingBytes()
	spans, largest := cutSpans(p.edges, min(int64(s.env.BatchCells), s.memory.Share(budget.WindowWork)/int64(s.env.Threads)/rowBytes))
	size := int64(largest) * rowBytes
	if err := scratch.Reserve(size, who); err != nil {
		return err
	}
	workers := 1
	for workers < min(s.env.Threads, len(spans)-1) && scratch.TryReserve(size) {
		workers++
	}
	var taken atomic.Int64
	return s.env.Share(ctx, workers, func(ctx context.Context, _ *pipe.Worker, _ int) error {
		return s.env.Await(func() (err error) {
			span := s.newSpan(ctx, p)
			for next := int(taken.Add(1)); next < len(spans) && err == nil; next = int(taken.Add(1)) {
				err = span.evaluate(p.edges[spans[next-1] : spans[next]+1])
			}
			return err
		})
	})
}

// cutSpans groups partitions into spans of at most so many rows, or of one partition.
// It returns the indexes of the edges between them, and the rows of the largest.
func cutSpans(edges []int32, rows int64) (spans []int, largest int32) {
	spans = []int{0}
	for end := 1; end < len(edges); end++ {
		start := edges[spans[len(spans)-1]]
		if end+1 == len(edges) || int64(edges[end+1]-start) > rows {
			spans, largest = append(spans, end), max(largest, edges[end]-start)
		}
	}
	return spans, largest
}
