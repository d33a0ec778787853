package chunks

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Origin is the store or file that holds an array.
type Origin struct {
	Name   string // for users
	Remote bool
	// Fetched keeps remote chunks, unless it is nil.
	Fetched *Fetched
}

// Array is the Cells of one stored array.
type Array struct {
	origin    Origin
	name      string
	kind      types.Type
	rule      *convert.Rule
	converter convert.Converter
	locator   format.Locator
	fill      []byte
	seekable  bool
	plain     bool
	netCDF    bool
	quick     bool

	edges      []grid.Edges
	uneven     []grid.Edges // the chunks as stored, if they differ in shape
	chunks     int          // in the whole array
	chunkCells int
	cellSize   int // 0 for text of variable length

	lost atomic.Uint32 // every convert.Loss that a read has met
}

// Open returns the cells of a stored array, as a rule decodes them. With
// joinCharacters, its last dimension holds the characters of a text.
func Open(origin Origin, stored *format.Array, rule *convert.Rule, joinCharacters bool) (grid.Cells, error) {
	a := &Array{
		origin: origin, name: stored.Name, kind: rule.Type, rule: rule, converter: convert.New(rule),
		locator: stored.Chunks, fill: stored.Fill, seekable: stored.Seekable, plain: stored.Plain, netCDF: stored.NetCDF,
		edges: make([]grid.Edges, len(stored.Shape)), chunks: 1, cellSize: stored.Element.Size, quick: stored.Quick,
	}
	a.origin.Remote = origin.Remote || stored.Supplied
	var err error
	if a.chunkCells, err = codec.CountCells(stored.ChunkShape, a.cellSize); err != nil {
		return nil, err
	}
	for d, length := range stored.Shape {
		a.edges[d] = grid.Edges{Len: length, Step: max(stored.ChunkShape[d], 1)}
		if a.uneven = stored.Uneven; a.uneven != nil && a.uneven[d].Starts != nil {
			a.edges[d] = grid.Edges{Len: length, Starts: a.uneven[d].Starts}
		}
		count := a.edges[d].Count()
		if count > 0 && a.chunks > math.MaxInt/count {
			return nil, fault.New(fault.ErrLimit, "it has more than %d chunks", math.MaxInt)
		}
		a.chunks *= count
	}
	if joinCharacters {
		return newCharacters(a), nil
	}
	return a, nil
}

// Type implements grid.Cells.
func (a *Array) Type() types.Type { return a.kind }

// Edges implements grid.Cells.
func (a *Array) Edges() []grid.Edges { return a.edges }

// Remote implements grid.Cells.
func (a *Array) Remote() bool { return a.origin.Remote }

// Arrays implements grid.Cells.
func (a *Array) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) { yield(a, box) }
}

// Read implements grid.Cells.
func (a *Array) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r := readerOf(w)
	dst.Reset(a.kind, box.Cells())
	shared := r.shares(a, box)
	r.piece = r.piece.first(a.edges, box)
	for more := true; more; more = r.piece.next(a.edges, box) {
		chunk := r.choose(a)
		cursor, err := r.enter(ctx, chunk, shared && chunk.part.isWhole())
		if err == nil && cursor == nil && r.sparse {
			r.copier.prepareFill(a)
			dst.Reset(a.kind, 1)
			copyValues(dst, 0, &r.copier.fill, 0, 1)
			dst.Dims = 0
			return nil
		}
		if err == nil {
			err = r.copier.copy(a, cursor, r.piece, box, dst)
		}
		if err != nil {
			r.Close()
			return chunk.blame(err)
		}
		if cursor != nil && r.clock != nil {
			r.clock.BytesUsed += int64(r.copier.copied)
		}
	}
	return nil
}

// storedLength returns how many positions a chunk holds along a dimension, past the array's end too.
func (a *Array) storedLength(d, chunk int) int {
	if a.uneven != nil {
		return a.uneven[d].Chunk(chunk).Len()
	}
	return a.edges[d].Step
}

// chunkBytes returns the memory that a decoded chunk takes, not counting the characters of strings.
func (a *Array) chunkBytes() int64 {
	if a.cellSize == 0 {
		return int64(a.chunkCells) * int64(types.AsString.Width())
	}
	return int64(a.chunkCells) * int64(a.cellSize)
}

// chunkID is one chunk of an array, numbered in C order.
type chunkID struct {
	array  *Array
	number int
	part   span // of a remote chunk, if no more is fetched
}

func (a *Array) chunkOf(p piece) chunkID {
	number := 0
	for d := range p {
		number = number*a.edges[d].Count() + p[d].chunk
	}
	return chunkID{array: a, number: number}
}

// index returns, in buf, the chunk's place in the grid of chunks.
func (c chunkID) index(buf []int) []int {
	edges, rest := c.array.edges, c.number
	buf = append(buf[:0], make([]int, len(edges))...)
	for d := len(edges) - 1; d >= 0; d-- {
		count := edges[d].Count()
		buf[d], rest = rest%count, rest/count
	}
	return buf
}

// cells returns how many the chunk holds.
func (c chunkID) cells() int {
	if c.array.uneven == nil {
		return c.array.chunkCells
	}
	cells := 1
	for d, chunk := range c.index(nil) {
		cells *= c.array.storedLength(d, chunk)
	}
	return cells
}

// blame names the chunk in an error, unless the query was only cancelled.
func (c chunkID) blame(err error) error {
	if err == context.Canceled || err == context.DeadlineExceeded || errors.Is(err, fault.ErrMemory) { //nolint:errorlint // a wrapped timeout is the source's
		return err
	}
	a := c.array
	return &fault.InChunk{Source: a.origin.Name, Variable: a.name, Key: a.locator.Key(c.index(nil)), Err: err}
}

// reason is what a chunk's memory is reserved in the name of.
func (a *Array) reason() string { return "a chunk of " + a.name }
