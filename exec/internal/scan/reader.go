package scan

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/stats"
)

// Reader reads boxes of a scan's columns, for one worker.
type Reader struct {
	// For each column, one of these is set.
	axes      []*axes.Column
	variables []*variableReader
	batch     vec.Batch

	clock *meter.Clock
	reads *stats.Reads // the scan's share of the clock's
}

// NewReader returns a reader that charges the worker's clock.
func (o *Operator) NewReader(ctx context.Context, w *pipe.Worker, access func(*grid.Variable) grid.Access) (r *Reader, err error) {
	defer w.Clock.Switch(w.Clock.Switch(meter.Read)) // for the axes
	n := len(o.Node.Reads)
	r = &Reader{axes: make([]*axes.Column, n), variables: make([]*variableReader, n), clock: w.Clock, reads: &o.Env.Meter.Lanes[w.ID].Reads}
	r.batch = vec.Batch{Shape: make(vec.Shape, len(o.Node.Dims)), Cols: make([]*vec.Vector, n)}
	for i, read := range o.Node.Reads {
		if _, onAxis := o.Node.AxisOf(read); onAxis {
			if r.axes[i], err = axes.Load(ctx, o.Env.Session, o.Node, read); err != nil {
				return nil, err
			}
			continue
		}
		v, dims := new(variableReader), read.Variable.Dims
		if t := o.transposed[read.Variable]; t != nil {
			v.Reader, dims = &transposedReader{transposed: t, worker: w.ID, placer: t.atlas.NewPlacer()}, o.Node.Dims
		} else {
			v.Reader = o.Env.Session.NewReader(read.Variable, access(read.Variable), w.Clock)
		}
		v.readBox = v.Read
		for _, dim := range dims {
			d := slices.Index(o.Node.Dims, dim)
			v.order, v.dims = append(v.order, d), v.dims|vec.Dim(d)
		}
		v.box = make(grid.Box, len(v.order))
		r.variables[i] = v
	}
	return r, nil
}

// Read returns the cells of a box, in a batch that is valid until the next call.
func (r *Reader) Read(ctx context.Context, box grid.Box) (*vec.Batch, error) {
	meter.AddReads(r.reads, r.clock.Reads, -1)
	defer func() { meter.AddReads(r.reads, r.clock.Reads, 1) }()
	for d, positions := range box {
		r.batch.Shape[d] = positions.Len()
	}
	r.batch.Mask = nil
	for i, axis := range r.axes {
		if axis != nil {
			r.batch.Cols[i] = axis.At(box[axis.Axis])
			continue
		}
		if err := r.variables[i].read(ctx, box, r.batch.Shape); err != nil {
			return nil, err
		}
		r.batch.Cols[i] = &r.variables[i].values
	}
	return &r.batch, nil
}

// Close lets go of open chunks. The reader can be used again.
func (r *Reader) Close() {
	for _, v := range r.variables {
		if v != nil {
			v.Close()
		}
	}
}

type variableReader struct {
	grid.Reader
	readBox func(context.Context, grid.Box, *vec.Vector) error
	order   []int // the scan's dimension for each of the variable's
	dims    vec.Dims

	box    grid.Box // that values holds, if held
	held   bool
	values vec.Vector
	stored vec.Vector // in the variable's order, if that is not the scan's
	rows   []int32
}

func (v *variableReader) read(ctx context.Context, box grid.Box, shape vec.Shape) (err error) {
	for own, d := range v.order {
		if !slices.Equal(v.box[own], box[d]) {
			v.box[own], v.held = append(v.box[own][:0], box[d]...), false
		}
	}
	if v.held { // a variable that is broadcast over the dimensions that moved
		return nil
	}
	if slices.IsSorted(v.order) {
		err = v.readBox(ctx, v.box, &v.values)
	} else if err = v.Read(ctx, v.box, &v.stored); err == nil {
		v.transpose(shape)
	}
	if v.held = err == nil; v.values.Dims != 0 {
		v.values.Dims = v.dims
	}
	return err
}

func (v *variableReader) transpose(shape vec.Shape) {
	strides, stride := make([]int, len(shape)), 1
	for _, d := range slices.Backward(v.order) {
		strides[d], stride = stride, stride*shape[d]
	}
	v.rows = append(v.rows[:0], 0)
	for d := len(shape) - 1; d >= 0; d-- {
		inner := v.rows
		for i := 1; i < shape[d] && v.dims.Has(d); i++ {
			for _, row := range inner {
				v.rows = append(v.rows, row+int32(i*strides[d]))
			}
		}
	}
	v.values.Gather(&v.stored, v.rows)
}

// tileReader masks the cells of a piece's box that are not selected.
type tileReader struct {
	*Reader
	mask  vec.Vector
	sieve vec.Sieve
}

// newTileReader has r give an absent chunk's cells as one value, which operators broadcast.
func newTileReader(r *Reader, off shortcut.Set) *tileReader {
	for _, v := range r.variables {
		if v == nil {
			continue
		}
		if sparse, ok := v.Reader.(grid.SparseReader); ok && !off.Has(shortcut.SparseReads) {
			v.readBox = sparse.ReadSparse
		}
	}
	return &tileReader{Reader: r}
}

func (r *tileReader) readTiles(ctx context.Context, p piece, tiles iter.Seq[grid.Box], push pipe.Push) error {
	maskDims := p.holes.Dims()
	for tile := range tiles {
		if p.holes != nil && !r.markSelected(p.holes, tile, maskDims) {
			continue
		}
		b, err := r.Read(ctx, tile)
		if err != nil {
			return err
		}
		if p.holes != nil {
			b = r.sieve.Keep(b, &r.mask)
		}
		if err := push(b); err != nil {
			return err
		}
	}
	return nil
}

// markSelected sets the mask, and reports whether any cell is selected.
func (r *tileReader) markSelected(selected *grid.Selection, tile grid.Box, dims []int) bool {
	cells, set := 1, vec.Dims(0)
	for _, d := range dims {
		cells, set = cells*tile[d].Len(), set|vec.Dim(d)
	}
	r.mask.Reset(types.Of(types.Bool), cells)
	r.mask.Dims = set
	selected.Flags(r.mask.Bytes(), tile, dims)
	return vec.CountTrue(r.mask.Bytes()) > 0
}
