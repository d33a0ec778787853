package grow

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/zarr"
)

// Array is an array of a store. It is safe for concurrent use.
type Array struct {
	stored *format.Array
	rule   *convert.Rule

	writer    *zarr.Writer
	dim, more int
}

// Workspace is one goroutine's memory for writing.
type Workspace struct {
	codec        codec.Workspace
	cells, chunk []byte
}

// Chunk returns the shape of what is encoded alone.
func (a *Array) Chunk() []int { return slices.Clone(a.stored.ChunkShape) }

// WriteBytes is about the memory that writing a chunk takes: its cells, and two stages of their encoding.
func (a *Array) WriteBytes() int64 {
	return 3 * int64(vec.Shape(a.stored.ChunkShape).Size()) * int64(max(a.stored.Element.Size, 1))
}

// Takes reports whether values of a type can be stored.
func (a *Array) Takes(t types.Type) bool { return a.rule.Takes(t) }

// AsStored returns values as they would read back.
func (a *Array) AsStored(values *vec.Vector) (*vec.Vector, error) {
	if a.stored.Element.Class == format.VarText {
		return values, nil
	}
	cells, err := a.rule.Store(nil, values)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.stored.Name, err)
	}
	back := vec.New(a.rule.Type, values.Len())
	convert.New(a.rule).Convert(back, 0, cells)
	return back, nil
}

// Write stores the values of a box that is all of one chunk's new cells. Its corner counts from the first new position.
func (a *Array) Write(ctx context.Context, w *Workspace, corner, shape []int, values *vec.Vector) error {
	p := placement{index: make([]int, len(corner)), within: make([]int, len(corner)), shape: shape, full: a.stored.ChunkShape}
	for d, at := range corner {
		if d == a.dim {
			at += a.stored.Shape[d]
		}
		p.index[d], p.within[d] = at/p.full[d], at%p.full[d]
	}
	data, err := a.encode(ctx, w, p, values)
	if err != nil {
		return fmt.Errorf("%s: %w", a.stored.Name, err)
	}
	return a.writer.Put(p.index, data)
}

// placement is where a box lies: in the chunk at an index, of a full shape, from a cell within it.
type placement struct{ index, within, shape, full []int }

func (a *Array) encode(ctx context.Context, w *Workspace, p placement, values *vec.Vector) (_ []byte, err error) {
	var old format.Cursor
	if p.within[a.dim] > 0 {
		if old, err = a.writer.Open(ctx, p.index); err != nil {
			return nil, err
		}
	}
	if old != nil {
		defer old.Close()
	}
	if a.stored.Element.Class == format.VarText {
		return a.encodeTexts(w, p, values, old)
	}
	if w.cells, err = a.rule.Store(w.cells[:0], values); err != nil {
		return nil, err
	}
	cells, size := vec.Shape(p.full).Size(), a.stored.Element.Size
	if len(w.cells) == cells*size {
		return a.writer.Cells(&w.codec, w.cells)
	}
	fill := make([]byte, size)
	copy(fill, a.stored.Fill)
	if w.chunk = vec.Resize(w.chunk, cells*size); a.writer.Numeric && (old != nil || p.within[a.dim] == 0) {
		copy(fill, w.cells) // it pads what lies beyond the array, and must suit the codec
	}
	for done := copy(w.chunk, fill); done < len(w.chunk); {
		done += copy(w.chunk[done:], w.chunk[:done])
	}
	for r := range a.oldRuns(p, old) {
		into := w.chunk[r.Outer*size:][:r.Len*size]
		view, err := old.Cells(r.Outer, r.Len, into)
		if err != nil {
			return nil, err
		}
		copy(into, view)
	}
	for r := range vec.Stretches(p.shape, p.within, p.full) {
		copy(w.chunk[r.Outer*size:], w.cells[r.Inner*size:][:r.Len*size])
	}
	return a.writer.Cells(&w.codec, w.chunk)
}

func (a *Array) encodeTexts(w *Workspace, p placement, values *vec.Vector, old format.Cursor) ([]byte, error) {
	texts, err := a.rule.StoreTexts(values)
	if err != nil {
		return nil, err
	}
	chunk := slices.Repeat([]string{string(a.stored.Fill)}, vec.Shape(p.full).Size())
	for r := range a.oldRuns(p, old) {
		kept, err := old.Strings(r.Outer, r.Len)
		if err != nil {
			return nil, err
		}
		copy(chunk[r.Outer:], kept)
	}
	for r := range vec.Stretches(p.shape, p.within, p.full) {
		copy(chunk[r.Outer:], texts[r.Inner:][:r.Len])
	}
	return a.writer.Texts(&w.codec, chunk)
}

// oldRuns yields the cells that a chunk has already, if it is not absent.
func (a *Array) oldRuns(p placement, old format.Cursor) iter.Seq[vec.Stretch] {
	shape := slices.Clone(p.shape)
	if shape[a.dim] = p.within[a.dim]; old == nil {
		shape[a.dim] = 0
	}
	return vec.Stretches(shape, nil, p.full)
}
