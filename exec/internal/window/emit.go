package window

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// partBatches is the size of a partition of the output.
const partBatches = 16

// emit returns the tiles with their results, and for a piece then their places.
func (s *store) emit(results []*vec.Vector) pipe.Source {
	tiles, edges, rows := s.tiles, []int{0}, 0
	for i, t := range tiles {
		if rows += len(t.at); rows >= partBatches*s.env.BatchCells || i+1 == len(tiles) {
			edges, rows = append(edges, i+1), 0
		}
	}
	emitters := make([]*emitter, s.env.Threads)
	return pipe.Parts(len(edges)-1, func(ctx context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		if emitters[w.ID] == nil {
			emitters[w.ID] = &emitter{store: s, results: results, gathered: vec.Vectors(len(results)), views: vec.Vectors(s.inputs + 1)}
		}
		for i := edges[part]; i < edges[part+1]; i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := emitters[w.ID].emit(tiles[i], push); err != nil {
				return err
			}
			tiles[i] = nil
		}
		return nil
	})
}

type emitter struct {
	*store
	results, gathered, views []*vec.Vector
	flattener                vec.Flattener
	passed, out              vec.Batch
}

// emit pushes a tile in its own shape if it can, and otherwise as flat batches.
func (e *emitter) emit(t *tile, push pipe.Push) error {
	e.passed = vec.Batch{Shape: t.Shape, Mask: t.Mask, Cols: append(e.passed.Cols[:0], t.Cols[:e.inputs]...)}
	e.passed.Cols = append(e.passed.Cols, t.Cols[len(e.exprs):]...)
	if t.Mask == nil && len(t.at) <= e.env.BatchCells {
		return push(e.join(t.Shape, e.passed.Cols, t.at))
	}
	flat := e.flattener.Flatten(&e.passed).Cols
	for lo := 0; lo < len(t.at); lo += e.env.BatchCells {
		hi := min(lo+e.env.BatchCells, len(t.at))
		for c, col := range flat {
			e.views[c].View(col, lo, hi)
		}
		if err := push(e.join(vec.Shape{hi - lo}, e.views[:len(flat)], t.at[lo:hi])); err != nil {
			return err
		}
	}
	return nil
}

// join puts the results of some rows after the input's columns.
func (e *emitter) join(shape vec.Shape, cols []*vec.Vector, at []int32) *vec.Batch {
	for c, result := range e.gathered {
		result.Gather(e.results[c], at)
		if result.Dims = shape.All(); vec.CountTrue(result.Nulls) == 0 {
			result.Nulls = nil
		}
	}
	e.out.Shape = shape
	e.out.Cols = append(append(append(e.out.Cols[:0], cols[:e.inputs]...), e.gathered...), cols[e.inputs:]...)
	return &e.out
}
