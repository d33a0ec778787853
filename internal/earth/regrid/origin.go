package regrid

import (
	"context"
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// readCells is about the most of the source that is read at once, so that it stays in the processor's cache.
const readCells = 1 << 17

// origin is a variable of the source, seen with its other dimensions first and those of its places last.
type origin struct {
	*grid.Variable
	order  []int        // for each of the variable's own dimensions, its place among those
	chunks []grid.Edges // in that order
	others int
	result types.Type

	buffers sync.Pool // of *buffer
}

// buffer is one worker's memory for what it reads.
type buffer struct {
	stored, turned vec.Vector
	cells          []int32
	doubles, sums  []float64
}

func newOrigin(v *grid.Variable, dims []*grid.Dim, others int, result types.Type) *origin {
	o := &origin{Variable: v, chunks: make([]grid.Edges, len(dims)), others: others, result: result}
	for own, dim := range v.Dims {
		o.order = append(o.order, slices.Index(dims, dim))
		o.chunks[o.order[own]] = v.Chunks[own]
	}
	o.buffers.New = func() any { return new(buffer) }
	return o
}

// Type implements grid.Cells.
func (o *origin) Type() types.Type { return o.result }

// Remote implements grid.Cells.
func (o *origin) Remote() bool { return o.Cells.Remote() }

// Overlaps implements grid.Overlapping: a place at the edge of a chunk needs the next one too.
func (o *origin) Overlaps() bool {
	inner, ok := o.Cells.(grid.Overlapping)
	return ok && inner.Overlaps() || slices.ContainsFunc(o.chunks[o.others:], func(e grid.Edges) bool { return e.Count() > 1 })
}

// WriteEncoding implements grid.Encoded.
func (o *origin) WriteEncoding(w io.Writer) {
	if encoded, ok := o.Cells.(grid.Encoded); ok {
		encoded.WriteEncoding(w)
	}
}

// own returns a box in the variable's own order.
func (o *origin) own(others, places grid.Box) grid.Box {
	box, own := slices.Concat(others, places), make(grid.Box, len(o.order))
	for d := range own {
		own[d] = box[o.order[d]]
	}
	return own
}

// arrays yields the stored arrays of some boxes of places.
func (o *origin) arrays(others grid.Box, places ...grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) {
		for _, box := range places {
			if box.Cells() == 0 {
				continue
			}
			for array, part := range o.Cells.Arrays(o.own(others, box)) {
				if !yield(array, part) {
					return
				}
			}
		}
	}
}

// read returns the cells of a box, in C order over the others and then the places.
func (o *origin) read(ctx context.Context, w grid.Worker, others, places grid.Box, b *buffer) (*vec.Vector, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	box := o.own(others, places)
	if err := o.Cells.Read(ctx, w, box, &b.stored); err != nil || slices.IsSorted(o.order) {
		return &b.stored, err
	}
	b.cells = append(b.cells[:0], 0)
	for d := len(box) - 1; d >= 0; d-- {
		own, inner := slices.Index(o.order, d), b.cells
		for i, stride := 1, box[own+1:].Cells(); i < box[own].Len(); i++ {
			for _, cell := range inner {
				b.cells = append(b.cells, cell+int32(i*stride))
			}
		}
	}
	b.turned.Gather(&b.stored, b.cells)
	return &b.turned, nil
}
