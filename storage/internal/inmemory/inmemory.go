// Package inmemory presents a Go program's slices as stored arrays, without copying them.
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
	c, element, ok := cellsOf(v.Values)
	if !ok {
		return nil, fault.New(fault.ErrUnsupported,
			"the values of the variable %s are a %T, not a slice of numbers, bool, string, time.Time or time.Duration", v.Name, v.Values)
	}
	shape := slices.Clone(v.Shape)
	if shape == nil && len(v.Dims) == 1 {
		shape = []int{c.count}
	}
	cells := 1.0
	for _, length := range shape {
		cells *= float64(length)
	}
	switch {
	case len(shape) > limits.Rank:
		return nil, fault.New(fault.ErrLimit, "the variable %s has %d dimensions, which is over the limit of %d", v.Name, len(shape), limits.Rank)
	case len(shape) != len(v.Dims):
		return nil, fault.New(fault.ErrQuery, "the variable %s has the dimensions %v, but the shape %v", v.Name, v.Dims, shape)
	case cells != float64(c.count) || slices.ContainsFunc(shape, func(length int) bool { return length < 0 }):
		return nil, fault.New(fault.ErrQuery, "the variable %s has %d values, which do not make the shape %v", v.Name, c.count, shape)
	}
	chunks := cut(c, shape)
	return &format.Array{
		Name: v.Name, Dims: slices.Clone(v.Dims), Shape: shape, Attrs: v.Attrs,
		Element: element, ChunkShape: chunks.shape, Chunks: chunks, Seekable: true,
	}, nil
}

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

func (*window) Seekable() bool { return true }
func (*window) Close()         {}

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
	c := &virtualChunks{all: all, shape: make([]int, len(shape)), steps: make([]int, len(shape))}
	step := 1
	for d, length := range slices.Backward(shape) {
		c.shape[d] = max(1, min(length, chunkCells/step))
		c.steps[d] = c.shape[d] * step
		step *= max(length, 1)
	}
	return c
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
