package vec

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Flattener turns tiles into plain rows, for the operators that need them so.
// Each result is valid until the next call.
type Flattener struct {
	out     Batch
	cols    []Vector
	mask    Expander
	cells   []int32
	indexes []int32
}

// Flatten returns b's rows in a batch of one dimension, with no mask, in which
// every vector has a value for each row.
func (f *Flattener) Flatten(b *Batch) *Batch {
	if b.Mask != nil {
		f.cells = TrueRows(f.cells[:0], f.mask.Over(b.Mask, b.Shape, b.Shape.All()).data)
		return f.Take(b, f.cells)
	}
	n := f.prepare(b, b.Cells())
	for i, col := range b.Cols {
		if col.n == n {
			f.cols[i].View(col, 0, n)
		} else {
			f.cols[i].Expand(col, b.Shape, b.Shape.All())
			f.cols[i].Dims = Flat
		}
	}
	return &f.out
}

// Take is Flatten for the given cells, numbered in C order, masked or not.
func (f *Flattener) Take(b *Batch, cells []int32) *Batch {
	f.prepare(b, len(cells))
	for i, col := range b.Cols {
		if col.n == b.Cells() {
			f.cols[i].Gather(col, cells)
		} else {
			f.indexes = Locate(f.indexes, cells, b.Shape, col.Dims)
			f.cols[i].Gather(col, f.indexes)
		}
	}
	return &f.out
}

func (f *Flattener) prepare(b *Batch, n int) int {
	if len(f.cols) != len(b.Cols) {
		f.cols, f.out.Cols = make([]Vector, len(b.Cols)), make([]*Vector, len(b.Cols))
		for i := range f.cols {
			f.out.Cols[i] = &f.cols[i]
		}
	}
	f.out.Shape = append(f.out.Shape[:0], n)
	return n
}

// Locate returns, in buf, the index of each cell's value in a vector over dims.
func Locate(buf, cells []int32, shape Shape, dims Dims) []int32 {
	buf = Resize(buf, len(cells))
	clear(buf)
	cellStep, valueStep := uint32(1), uint32(1)
	for d := len(shape) - 1; d >= 0; d-- {
		extent := uint32(shape[d])
		if dims.Has(d) && extent > 1 {
			inner, outer := divisorOf(cellStep), divisorOf(cellStep*extent)
			for i, cell := range cells {
				buf[i] += int32((inner.into(cell) - outer.into(cell)*extent) * valueStep)
			}
			valueStep *= extent
		}
		cellStep *= extent
	}
	return buf
}

// divisor is 2⁶³ over a number, rounded up. Multiplying by it divides any cell's index exactly, in a fraction of the time.
type divisor uint64

func divisorOf(n uint32) divisor { return divisor((1<<63-1)/uint64(n) + 1) }

func (d divisor) into(cell int32) uint32 {
	quotient, _ := bits.Mul64(uint64(d), 2*uint64(cell))
	return uint32(quotient)
}

// Resize returns a buffer of some length, whose values do not matter.
func Resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// FirstColumn returns the values of some tiles' first column, row by row. It is never nil.
func FirstColumn(tiles []*Batch) []types.Value {
	values := []types.Value{}
	for _, tile := range tiles {
		flat := new(Flattener).Flatten(tile)
		for row := range flat.Cells() {
			values = append(values, flat.Cols[0].Value(row))
		}
	}
	return values
}
