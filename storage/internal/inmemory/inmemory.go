// Package inmemory presents a Go program's variables as stored arrays: its slices, which it
// does not copy, and the functions that supply cells on demand.
package inmemory

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// chunkCells is about the size of a virtual chunk: small enough to spread over the workers.
const chunkCells = 256 << 10

// Group checks the slices against their shapes and each other, and returns them as arrays.
func Group(variables []grid.Slice) (*format.Group, error) {
	group, lengths, taken := new(format.Group), map[string]int{}, map[string]bool{}
	for _, v := range variables {
		if v.Name == "" || taken[v.Name] {
			return nil, fault.New(fault.ErrQuery, "every variable needs a name of its own, which %q is not", v.Name)
		}
		taken[v.Name] = true
		array, err := newArray(v)
		if err != nil {
			return nil, err
		}
		for d, name := range array.Dims {
			if length, known := lengths[name]; known && name != "" && length != array.Shape[d] {
				return nil, fault.New(fault.ErrQuery, "the dimension %s has length %d in the variable %s, but %d in an earlier one",
					name, array.Shape[d], v.Name, length)
			}
			lengths[name] = array.Shape[d]
		}
		group.Arrays = append(group.Arrays, array)
	}
	return group, nil
}

func newArray(v grid.Slice) (*format.Array, error) {
	array := &format.Array{Name: v.Name, Dims: slices.Clone(v.Dims), Shape: slices.Clone(v.Shape), Attrs: v.Attrs}
	switch values := v.Values.(type) {
	case grid.Supply:
		return array, setSupply(array, values)
	case grid.Unreadable:
		array.Unsupported = values.Reason
		return array, checkShape(array)
	default:
		return array, setSlice(array, values)
	}
}

func setSlice(array *format.Array, values any) error {
	all, err := setElement(array, values)
	if err != nil {
		return err
	}
	if array.Shape == nil && len(array.Dims) == 1 {
		array.Shape = []int{all.count}
	}
	cells := 1.0
	for _, length := range array.Shape {
		cells *= float64(length)
	}
	if len(array.Shape) == len(array.Dims) && (cells != float64(all.count) || hasNegative(array.Shape)) {
		return fault.New(fault.ErrQuery, "the variable %s has %d values, which do not make the shape %v", array.Name, all.count, array.Shape)
	}
	chunks := cut(all, array.Shape)
	array.ChunkShape, array.Chunks, array.Seekable = chunks.shape, chunks, true
	return checkShape(array)
}

// setElement gives an array the type of a slice's cells, and returns those.
func setElement(array *format.Array, values any) (all window, err error) {
	var ok bool
	if all, array.Element, ok = cellsOf(values); !ok {
		err = fault.New(fault.ErrUnsupported,
			"the values of the variable %s are a %T, not a slice of numbers, bool, string, time.Time or time.Duration", array.Name, values)
	}
	return all, err
}

func checkShape(array *format.Array) error {
	switch rank := len(array.Shape); {
	case rank > limits.Rank:
		return fault.New(fault.ErrLimit, "the variable %s has %d dimensions, which is over the limit of %d", array.Name, rank, limits.Rank)
	case rank != len(array.Dims) || hasNegative(array.Shape):
		return fault.New(fault.ErrQuery, "the variable %s has the dimensions %v, but the shape %v", array.Name, array.Dims, array.Shape)
	}
	return nil
}

func hasNegative(shape []int) bool { return len(shape) > 0 && slices.Min(shape) < 0 }

// window is a slice from some cell on, in one of three forms. It is the decoder and the cursor of a chunk.
type window struct {
	first, count int

	bytes    []byte
	cellSize int
	strings  []string
	times    []time.Time
}

func cellsOf(values any) (c window, element format.Element, ok bool) {
	switch values := values.(type) {
	case []string:
		return window{count: len(values), strings: values}, format.Element{Class: format.VarText}, true
	case []time.Time:
		return window{count: len(values), times: values}, format.Element{Class: format.Datetime, Size: 8, Tick: time.Microsecond}, true
	}
	slice := reflect.ValueOf(values)
	if slice.Kind() != reflect.Slice {
		return c, element, false
	}
	cell := slice.Type().Elem()
	element.Size = int(cell.Size())
	switch zero := reflect.Zero(cell); {
	case cell == reflect.TypeFor[time.Duration]():
		element.Class, element.Tick = format.Timedelta, time.Nanosecond
	case cell.Kind() == reflect.Bool:
		element.Class = format.Bool
	case zero.CanInt():
		element.Class = format.Int
	case zero.CanUint():
		element.Class = format.Uint
	case zero.CanFloat():
		element.Class = format.Float
	default:
		return c, element, false
	}
	bytes := unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*element.Size)
	return window{count: slice.Len(), bytes: bytes, cellSize: element.Size}, element, true
}

func (w *window) Open(context.Context, format.Encoded, *meter.Clock) (format.Cursor, error) {
	return w, nil
}

func (*window) Needs(int64) format.Needs { return format.Needs{} }
func (*window) Close()                   {}

// inside returns the part of n cells that the slice has: the last chunk may reach past its end.
func (w *window) inside(first, n int) (lo, hi int) {
	return min(w.first+first, w.count), min(w.first+first+n, w.count)
}

func (w *window) Cells(first, n int, buf []byte) ([]byte, error) {
	lo, hi := w.inside(first, n)
	if w.times == nil {
		cells := w.bytes[lo*w.cellSize : hi*w.cellSize]
		if hi-lo == n {
			return cells, nil
		}
		copy(buf, cells)
		return buf[:n*w.cellSize], nil
	}
	for i, t := range w.times[lo:hi] {
		micros := t.UnixMicro()
		if t.IsZero() {
			micros = math.MinInt64 // NaT
		}
		binary.LittleEndian.PutUint64(buf[8*i:], uint64(micros))
	}
	return buf[:8*n], nil
}

func (w *window) Strings(first, n int) ([]string, error) {
	lo, hi := w.inside(first, n)
	return append(w.strings[lo:hi:hi], make([]string, n-(hi-lo))...), nil
}

// virtualChunks cuts a slice into runs of cells. It is a format.Locator.
type virtualChunks struct {
	all   window
	shape []int
	steps []int // the cells between chunks along each dimension
}

func cut(all window, shape []int) *virtualChunks {
	c := &virtualChunks{all: all, shape: runShape(shape, chunkCells), steps: make([]int, len(shape))}
	step := 1
	for d, length := range slices.Backward(shape) {
		c.steps[d] = c.shape[d] * step
		step *= max(length, 1)
	}
	return c
}

// runShape returns the largest chunk of at most so many cells that lie side by side in an array.
func runShape(shape []int, cells int) []int {
	chunk := make([]int, len(shape))
	for d, length := range slices.Backward(shape) {
		chunk[d] = max(1, min(length, cells))
		cells /= max(length, 1)
	}
	return chunk
}

func (c *virtualChunks) first(index []int) (cell int) {
	for d, i := range index {
		cell += i * c.steps[d]
	}
	return cell
}

func (c *virtualChunks) Locate(_ context.Context, index []int) (format.Chunk, error) {
	chunk := c.all
	chunk.first = c.first(index)
	return format.Chunk{Decoder: &chunk}, nil
}

func (c *virtualChunks) Key(index []int) string { return "at cell " + strconv.Itoa(c.first(index)) }
