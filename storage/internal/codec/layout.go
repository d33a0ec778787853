package codec

import (
	"errors"
	"io"
	"slices"

	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
)

type swapStage int

// BigEndian is the byte order of words of width bytes. It is nil if they have no order.
func BigEndian(width int) Stage {
	if width <= 1 {
		return nil
	}
	return swapStage(width)
}

func (swapStage) Name() string          { return "big-endian" }
func (swapStage) EncodedSize(n int) int { return n }

func (s swapStage) Decode(dst, src []byte) (int, error) {
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	if len(src)%int(s) != 0 {
		return 0, io.ErrUnexpectedEOF
	}
	shuffle.Swap(dst, src, int(s))
	return len(src), nil
}

type shuffleStage int

const shuffleName = "shuffle"

// Shuffle is the byte shuffle of cells of width bytes. It is nil if that changes nothing.
func Shuffle(width int) Stage {
	if width <= 1 {
		return nil
	}
	return shuffleStage(width)
}

func (shuffleStage) Name() string          { return shuffleName }
func (shuffleStage) EncodedSize(n int) int { return n }

func (s shuffleStage) Decode(dst, src []byte) (int, error) {
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	var planes shuffle.Planes
	planes.Split(src, int(s))
	planes.Read(dst[:len(src)], 0)
	return len(src), nil
}

// An axis of a transposed chunk, with its strides in cells.
type axis struct{ length, stored, decoded int }

type transposeStage struct {
	cells        int
	shape, order []int
	// The decoded cells run along column, and the stored ones along row. The other axes are outer.
	outer       []axis
	row, column axis
}

// Transpose is a chunk of a shape whose stored axis i is its axis order[i], which
// must be a permutation. It is nil if that leaves the cells in C order.
func Transpose(shape, order []int) Stage {
	axes, cells := make([]axis, len(shape)), 1
	for _, dim := range slices.Backward(order) {
		axes[dim] = axis{length: shape[dim], stored: cells}
		cells *= shape[dim]
	}
	stride := 1
	for dim := range slices.Backward(axes) {
		axes[dim].decoded = stride
		stride *= shape[dim]
	}
	axes = slices.DeleteFunc(axes, func(a axis) bool { return a.length == 1 })
	if cells <= 0 || !slices.ContainsFunc(axes, func(a axis) bool { return a.stored != a.decoded }) {
		return nil
	}
	s := &transposeStage{cells: cells, shape: shape, order: order, column: axes[len(axes)-1], row: axis{length: 1}}
	for _, a := range axes[:len(axes)-1] {
		if a.stored == 1 {
			s.row = a
		} else {
			s.outer = append(s.outer, a)
		}
	}
	return s
}

// FortranOrder is a chunk whose first axis varies fastest.
func FortranOrder(shape []int) Stage {
	order := make([]int, len(shape))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	return Transpose(shape, order)
}

func (*transposeStage) Name() string          { return "transpose" }
func (*transposeStage) EncodedSize(n int) int { return n }

func (s *transposeStage) Decode(dst, src []byte) (int, error) {
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	if len(src)%s.cells != 0 {
		return 0, errors.New("its size does not fit the chunk's shape")
	}
	s.walk(dst, src, s.outer, len(src)/s.cells)
	return len(src), nil
}

func (s *transposeStage) walk(dst, src []byte, outer []axis, size int) {
	if len(outer) > 0 {
		for i, a := 0, outer[0]; i < a.length; i++ {
			s.walk(dst[i*a.decoded*size:], src[i*a.stored*size:], outer[1:], size)
		}
		return
	}
	// Narrow strips keep the lines that they read in the cache from one row to the next.
	strip := 32
	if s.column.stored == 1 {
		strip = s.column.length
	}
	for first := 0; first < s.column.length; first += strip {
		n := min(strip, s.column.length-first)
		for row := range s.row.length {
			to, from := row*s.row.decoded+first, row+first*s.column.stored
			gather(dst[to*size:][:n*size], src[from*size:], s.column.stored*size, size)
		}
	}
}

// gather fills dst with the cells of size bytes that lie stride bytes apart in src.
func gather(dst, src []byte, stride, size int) {
	switch size {
	case stride:
		copy(dst, src)
	case 1:
		for to := range dst {
			dst[to] = src[to*stride]
		}
	case 2:
		for to, from := 0, 0; to < len(dst); to, from = to+2, from+stride {
			*(*[2]byte)(dst[to:]) = [2]byte(src[from:])
		}
	case 4:
		for to, from := 0, 0; to < len(dst); to, from = to+4, from+stride {
			*(*[4]byte)(dst[to:]) = [4]byte(src[from:])
		}
	case 8:
		for to, from := 0, 0; to < len(dst); to, from = to+8, from+stride {
			*(*[8]byte)(dst[to:]) = [8]byte(src[from:])
		}
	default:
		for to, from := 0, 0; to < len(dst); to, from = to+size, from+stride {
			copy(dst[to:to+size], src[from:])
		}
	}
}
