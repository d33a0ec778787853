package vec

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Batch is a tile of rows. It is valid only until the call that received it
// returns, and the receiver does not change it.
type Batch struct {
	Shape Shape
	Cols  []*Vector
	// Mask is a Bool vector that is 1 at the cells that are rows, or nil if all are. It has no Nulls.
	// Filters mask cells, rather than remove them, so that the tile keeps its shape.
	Mask *Vector
}

// Table returns a batch of one dimension with n rows.
func Table(n int, cols ...*Vector) *Batch { return &Batch{Shape: Shape{n}, Cols: cols} }

// Cells returns the size of the tile, masked cells included.
func (b *Batch) Cells() int { return b.Shape.Cells(b.Shape.All()) }

// Rows counts the cells that are not masked.
func (b *Batch) Rows() int {
	if b.Mask == nil {
		return b.Cells()
	}
	return CountTrue(b.Mask.data) * b.Shape.Cells(^b.Mask.Dims)
}

// CountTrue counts the ones in a slice of zeros and ones.
func CountTrue(flags []uint8) int { return bytes.Count(flags, []byte{1}) }

// PackFlags turns eight flags into eight bits: the multiplication gathers each byte's low bit in the top byte.
func PackFlags(flags uint64) byte { return byte(flags * 0x0102040810204080 >> 56) }

// TrueRows appends to rows the index of each one in a slice of zeros and ones.
func TrueRows(rows []int32, flags []uint8) []int32 {
	rows = slices.Grow(rows, CountTrue(flags))
	i := 0
	// The inner loop ends when no processor can predict, so it takes as many flags as a word has bits.
	for ; i+64 <= len(flags); i += 64 {
		var word uint64
		for eighth := range 8 {
			word |= uint64(PackFlags(binary.LittleEndian.Uint64(flags[i+8*eighth:]))) << (8 * eighth)
		}
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(i+bits.TrailingZeros64(word)))
		}
	}
	for ; i < len(flags); i++ {
		if flags[i] != 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// Clone returns a copy of b that owns its values.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Shape: slices.Clone(b.Shape)}
	for _, col := range b.Cols {
		clone.Cols = append(clone.Cols, col.Clone())
	}
	if b.Mask != nil {
		clone.Mask = b.Mask.Clone()
	}
	return clone
}

// Footprint estimates the bytes that b's values take.
func (b *Batch) Footprint() (bytes int64) {
	for _, col := range b.Cols {
		bytes += col.Footprint()
	}
	return bytes
}

// Truncate makes b a flat batch of no rows, ready for Append. It keeps the memory.
func (b *Batch) Truncate() {
	b.Shape = append(b.Shape[:0], 0)
	for _, col := range b.Cols {
		col.Reset(col.Type, 0)
	}
}

// Append adds the rows of a flat batch to b.
func (b *Batch) Append(flat *Batch) {
	for i, col := range flat.Cols {
		if i == len(b.Cols) {
			b.Cols = append(b.Cols, new(Vector))
		}
		b.Cols[i].Append(col)
	}
	b.Shape[0] += flat.Cells()
}

// Slice returns some rows of a flat batch, without copying them.
func (b *Batch) Slice(lo, hi int) *Batch {
	part := Table(hi - lo)
	for _, col := range b.Cols {
		view := new(Vector)
		view.View(col, lo, hi)
		part.Cols = append(part.Cols, view)
	}
	return part
}

// Concatenate returns the rows of some tiles as one flat batch, and lets go of each. It asks before it takes more bytes than they had.
func Concatenate(columns []types.Type, tiles []*Batch, reserve func(bytes int64) error) (*Batch, error) {
	rows, flattener := Table(0), new(Flattener)
	for _, t := range columns {
		rows.Cols = append(rows.Cols, New(t, 0))
	}
	for i, tile := range tiles {
		flat := flattener.Flatten(tile)
		if err := reserve(max(flat.Footprint()*3/2-tile.Footprint(), 0)); err != nil {
			return nil, err
		}
		rows.Append(flat)
		tiles[i] = nil
	}
	return rows, nil
}
