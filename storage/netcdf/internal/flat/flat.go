// Package flat cuts an array that is stored without chunks into virtual ones,
// so that a query reads only the byte ranges that it needs.
//
// A virtual chunk is a run of cells in C order: one position of the leading
// dimensions, several of one dimension, and all of the rest.
package flat

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// The sizes of virtual chunks. A remote chunk is fetched with any gaps between its records.
const (
	localBytes  = 4 << 20
	localSpan   = 64 << 20
	remoteBytes = 1 << 20
	remoteGap   = 128 << 10 // a wider one costs more to fetch than a request for each record does
)

// Storage says where an array's cells are. Its extent must not overflow an int64.
type Storage struct {
	File      source.File
	Offset    int64
	Inline    []byte // set instead of File for cells that are in memory; with neither, all are absent
	Shape     []int
	CellSize  int
	BigEndian bool
	// Stride is the distance between positions of the first dimension, if the
	// records of other arrays lie between them. Otherwise it is 0.
	Stride int64
}

// Bytes returns the size of an array, or false if that overflows.
func Bytes(shape []int, cellSize int) (int64, bool) {
	// Empty dimensions are counted last, so that the size of any part of the array fits too.
	size, empty := int64(cellSize), false
	for _, length := range shape {
		switch {
		case length == 0:
			empty = true
		case length < 0 || size > math.MaxInt64/int64(length):
			return 0, false
		default:
			size *= int64(length)
		}
	}
	if empty {
		return 0, true
	}
	return size, true
}

// Grid is the virtual chunks of one array. It is a format.Locator.
type Grid struct {
	// ChunkShape is the shape of each chunk.
	ChunkShape []int

	storage Storage
	axis    int     // the dimension of which a chunk has several positions
	steps   []int64 // the bytes between positions of each dimension, up to axis
	decoder spanDecoder
}

// Cut chooses an array's virtual chunks.
func Cut(storage Storage) (*Grid, error) {
	target, span, gap := int64(localBytes), int64(localSpan), int64(localSpan)
	if storage.File != nil && storage.File.Remote() {
		target, span, gap = remoteBytes, remoteBytes, remoteGap
	}
	rank := len(storage.Shape)
	g := &Grid{storage: storage, ChunkShape: make([]int, rank), steps: make([]int64, rank)}
	slab := int64(storage.CellSize)
	step, size := slab, slab
	for d := rank - 1; d >= 0; d-- {
		length := int64(max(storage.Shape[d], 1))
		g.steps[d], g.ChunkShape[d] = step, 1
		if d == 0 && storage.Stride > 0 {
			g.steps[d] = storage.Stride
		}
		if d == rank-1 || step <= target {
			most := max(1, min(target/step, span/g.steps[d]))
			if g.steps[d]-step > gap {
				most = 1
			}
			pieces := (length-1)/most + 1
			g.axis, g.ChunkShape[d] = d, int((length-1)/pieces+1)
			slab, size = step, step*int64(g.ChunkShape[d])
		}
		step *= length
	}
	var order codec.Stage
	if storage.BigEndian {
		order = codec.BigEndian(storage.CellSize)
	}
	chain, err := codec.NewChain(g.ChunkShape, storage.CellSize, order)
	if err != nil {
		return nil, err
	}
	g.decoder = spanDecoder{Decoder: chain, size: size, slab: slab, stride: slab}
	if rank > 0 {
		g.decoder.stride = g.steps[g.axis]
	}
	return g, nil
}

// Locate returns the range from a chunk's first byte to its last.
func (g *Grid) Locate(_ context.Context, index []int) (format.Chunk, error) {
	if g.storage.File == nil && g.storage.Inline == nil {
		return format.Chunk{Absent: true}, nil
	}
	offset, length := g.storage.Offset, g.decoder.slab
	for d, i := range index {
		first := i * g.ChunkShape[d]
		if first >= g.storage.Shape[d] {
			return format.Chunk{Absent: true}, nil
		}
		offset += int64(first) * g.steps[d]
		if d == g.axis {
			length += int64(min(g.ChunkShape[d], g.storage.Shape[d]-first)-1) * g.steps[d]
		}
	}
	if g.storage.File == nil {
		return format.Chunk{Inline: g.storage.Inline[offset : offset+length], Length: length, Decoder: &g.decoder}, nil
	}
	return format.Chunk{File: g.storage.File, Offset: offset, Length: length, Decoder: &g.decoder}, nil
}

// Plain reports whether a chunk's cells lie side by side, with no other records between them.
func (g *Grid) Plain() bool { return g.decoder.slab == g.decoder.stride }

// Key names a chunk for users.
func (g *Grid) Key(index []int) string { return Key(index) }

// Key names a chunk by its place in the grid, such as "3.0.1".
func Key(index []int) string {
	if len(index) == 0 {
		return "0"
	}
	parts := make([]string, len(index))
	for d, i := range index {
		parts[d] = strconv.Itoa(i)
	}
	return strings.Join(parts, ".")
}
