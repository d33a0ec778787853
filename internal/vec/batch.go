package vec

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Batch is a tile of rows. It is valid only until the call that received it
// returns, and the receiver does not change it.
type Batch struct {
	Shape Shape
	Cols  []*Vector
	// Mask is a Bool vector that is 1 at the cells that are rows, or nil if all are.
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

// TrueRows appends to rows the index of each one in a slice of zeros and ones.
func TrueRows(rows []int32, flags []uint8) []int32 {
	rows = slices.Grow(rows, CountTrue(flags))
	i := 0
	for ; i+8 <= len(flags); i += 8 {
		for word := binary.LittleEndian.Uint64(flags[i:]); word != 0; word &= word - 1 {
			rows = append(rows, int32(i+bits.TrailingZeros64(word)/8))
		}
	}
	for ; i < len(flags); i++ {
		if flags[i] != 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}
