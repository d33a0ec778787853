package chunks

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Known is the Cells of values that are already decoded: one for each chunk of a
// single dimension, as with the names of a set's files, or one scalar.
type Known struct {
	Values *vec.Vector
	Chunks []grid.Edges
}

// Type implements grid.Cells.
func (k *Known) Type() types.Type { return k.Values.Type }

// Edges implements grid.Cells.
func (k *Known) Edges() []grid.Edges { return k.Chunks }

// Remote implements grid.Cells.
func (*Known) Remote() bool { return false }

// Arrays implements grid.Cells.
func (*Known) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

// Read implements grid.Cells.
func (k *Known) Read(_ context.Context, _ grid.Worker, box grid.Box, dst *vec.Vector) error {
	dst.Reset(k.Values.Type, box.Cells())
	if len(box) == 0 {
		copyValues(dst, 0, k.Values, 0, 1)
		return nil
	}
	for c := (cut{rest: box[0]}); c.next(k.Chunks[0]); {
		repeatValue(dst, c.before, k.Values, c.chunk, c.n)
	}
	return nil
}

// Counting is the Cells of a dimension that has no coordinate.
type Counting struct{ Len int }

// Type implements grid.Cells.
func (Counting) Type() types.Type { return types.Of(types.Int64) }

// Edges implements grid.Cells.
func (c Counting) Edges() []grid.Edges { return []grid.Edges{{Len: c.Len, Step: max(c.Len, 1)}} }

// Remote implements grid.Cells.
func (Counting) Remote() bool { return false }

// Arrays implements grid.Cells.
func (Counting) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

// Read implements grid.Cells.
func (c Counting) Read(_ context.Context, _ grid.Worker, box grid.Box, dst *vec.Vector) error {
	dst.Reset(c.Type(), box.Cells())
	grid.AppendPositions(vec.Values[int64](dst)[:0], box[0])
	return nil
}

// Listed is the Cells of an axis whose values are already decoded.
type Listed struct {
	Values *vec.Vector
	Stored grid.Encoding
}

// Type implements grid.Cells.
func (l Listed) Type() types.Type { return l.Values.Type }

// Edges implements grid.Cells.
func (l Listed) Edges() []grid.Edges { return Counting{l.Values.Len()}.Edges() }

// Remote implements grid.Cells.
func (Listed) Remote() bool { return false }

// Arrays implements grid.Cells.
func (Listed) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

// Encoding implements grid.Uniform.
func (l Listed) Encoding() grid.Encoding { return l.Stored }

// Read implements grid.Cells.
func (l Listed) Read(_ context.Context, _ grid.Worker, box grid.Box, dst *vec.Vector) error {
	dst.Reset(l.Type(), box.Cells())
	at := 0
	for _, r := range box[0] {
		copyValues(dst, at, l.Values, r.Lo, r.Len())
		at += r.Len()
	}
	return nil
}
