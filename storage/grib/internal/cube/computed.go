package cube

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// formula is the one chunk of a coordinate, whose cells are computed as they are read. It fills dst from the cell numbered first.
type formula[T int64 | float64] func(dst []T, first int)

func each[T int64 | float64](at func(int) T) func([]T, int) {
	return func(dst []T, first int) {
		for i := range dst {
			dst[i] = at(first + i)
		}
	}
}

func computed[T int64 | float64](name string, dims []string, shape []int, fill func([]T, int)) *format.Array {
	element := format.Element{Class: format.Int, Size: 8}
	if _, isFloat := any(T(0)).(float64); isFloat {
		element.Class = format.Float
	}
	return &format.Array{Name: name, Dims: dims, Shape: shape, ChunkShape: shape, Element: element, Seekable: true, Chunks: formula[T](fill)}
}

func (f formula[T]) Locate(context.Context, []int) (format.Chunk, error) {
	return format.Chunk{Inline: []byte{}, Decoder: f}, nil
}

func (f formula[T]) Open(context.Context, format.Encoded, *meter.Clock) (format.Cursor, error) {
	return f, nil
}

func (f formula[T]) Cells(first, n int, buf []byte) ([]byte, error) {
	f(unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(buf[:8*n]))), n), first)
	return buf[:8*n], nil
}

func (formula[T]) Strings(int, int) ([]string, error) {
	return nil, fault.New(fault.ErrInternal, "internal error: a coordinate of GRIB is read as text")
}

func (formula[T]) Key(index []int) string   { return fmt.Sprint(index) }
func (formula[T]) Needs(int64) format.Needs { return format.Needs{} }
func (formula[T]) Close()                   {}
