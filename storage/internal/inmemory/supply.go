package inmemory

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// suppliedBytes bounds the chunks that are chosen for a function: large enough to hide the cost of a call.
const suppliedBytes = 4 << 20

// supplier is a format.Locator that finds a chunk by calling a program's function.
type supplier struct {
	grid.Supply
	edges    []grid.Edges
	cellSize int // in the program's slices
}

func setSupply(array *format.Array, supply grid.Supply) error {
	if _, err := setElement(array, supply.Like); err != nil {
		return err
	}
	if err := checkShape(array); err != nil {
		return err
	}
	s := &supplier{Supply: supply, cellSize: int(reflect.TypeOf(supply.Like).Elem().Size())}
	lengths := supply.Chunks
	if lengths == nil {
		for _, length := range runShape(array.Shape, suppliedBytes/s.cellSize) {
			lengths = append(lengths, []int{length})
		}
	}
	switch {
	case supply.Read == nil:
		return fault.New(fault.ErrQuery, "the lazy variable %s has no Read", array.Name)
	case len(lengths) != len(array.Dims):
		return fault.New(fault.ErrQuery, "the variable %s has %d dimensions, but chunks along %d", array.Name, len(array.Dims), len(lengths))
	}
	for d, along := range lengths {
		if len(along) == 0 || slices.Min(along) < 1 {
			return fault.New(fault.ErrQuery, "the chunks of the variable %s along %s need lengths of at least 1", array.Name, array.Dims[d])
		}
		edges := edgesOf(array.Shape[d], along)
		s.edges, array.ChunkShape = append(s.edges, edges), append(array.ChunkShape, edges.Longest())
	}
	// It is not Seekable, so that a chunk which a statement comes back to is shared rather than asked for again.
	array.Chunks, array.Uneven, array.Supplied, array.Quick = s, s.edges, true, supply.Quick
	return nil
}

// edgesOf cuts a dimension into chunks of some lengths, of which the last repeats.
func edgesOf(length int, lengths []int) grid.Edges {
	edges := grid.Edges{Len: length}
	if len(lengths) > 1 {
		for at, i := 0, 0; at < length; i++ {
			edges.Starts = append(edges.Starts, at)
			at += min(lengths[min(i, len(lengths)-1)], length-at)
		}
	}
	// Variables are read in step only if their edges are written alike.
	even := grid.Edges{Len: length, Step: max(1, min(lengths[0], length))}
	for i := range edges.Starts {
		if edges.Chunk(i) != even.Chunk(i) {
			return edges
		}
	}
	return even
}

func (s *supplier) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	start, shape, count := make([]int, len(index)), make([]int, len(index)), 1
	for d, i := range index {
		along := s.edges[d].Chunk(i)
		start[d], shape[d], count = along.Lo, along.Len(), count*along.Len()
	}
	values, err := s.call(ctx, start, shape)
	if err != nil {
		return format.Chunk{}, err
	}
	cells, _, _ := cellsOf(values)
	if cells.count != count {
		s.Release(values)
		return format.Chunk{}, fault.New(fault.ErrValue, "its function returned %d cells for a box of %d", cells.count, count)
	}
	size := int64(count * s.cellSize)
	for _, text := range cells.strings {
		size += int64(len(text))
	}
	return format.Chunk{Decoder: &lent{cells}, Length: size, Return: func() { s.Release(values) }}, nil
}

func (s *supplier) call(ctx context.Context, start, shape []int) (values any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.ErrInternal, "its function panicked: %v", cause)
		}
	}()
	switch values, err = s.Read(ctx, start, shape); {
	case err == nil:
		return values, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, fault.New(fault.ErrIO, "%w", err)
	}
}

func (s *supplier) Key(index []int) string {
	ranges := make([]string, len(index))
	for d, i := range index {
		along := s.edges[d].Chunk(i)
		ranges[d] = fmt.Sprintf("%d:%d", along.Lo, along.Hi)
	}
	return "[" + strings.Join(ranges, ", ") + "]"
}

// lent is a window on cells that go back to the program, so it gives out no view of them.
type lent struct{ window }

func (l *lent) Open(context.Context, format.Encoded, *meter.Clock) (format.Cursor, error) {
	return l, nil
}

func (l *lent) Cells(first, n int, buf []byte) ([]byte, error) {
	cells, err := l.window.Cells(first, n, buf)
	return buf[:copy(buf, cells)], err
}
