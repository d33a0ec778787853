// Package codec turns a chunk's stored bytes into cells, for Zarr and HDF5 alike.
//
// A Chain is a list of stages. It decodes as late and as little as it can: byte
// order, a shuffle and Blosc blocks are undone for just the cells asked for,
// while they are in the cache. Any other stage is undone for the whole chunk,
// once, into a pooled buffer.
package codec

import (
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Stage undoes one codec. It is safe for concurrent use.
type Stage interface {
	// Name is the codec as users know it, such as "Zstandard".
	Name() string
	// EncodedSize is the length of n bytes once encoded, or Varies.
	EncodedSize(n int) int
	// Decode decodes src into dst and returns the length of the result, or
	// io.ErrShortBuffer if that is more than len(dst). It must not change src.
	// An error that has no kind is reported as a fault.ErrCorrupt.
	Decode(dst, src []byte) (int, error)
}

// Expanding is a Stage whose encoded form may be much larger than what it decodes to.
type Expanding interface {
	// MaxEncodedSize bounds the length of n bytes once encoded.
	MaxEncodedSize(n int) int64
}

// Roomy is a Stage that works in memory of its own.
type Roomy interface {
	// Scratch bounds that memory, for a result of n bytes.
	Scratch(n int) int64
}

// Varies is a size that depends on the data.
const Varies = -1

// maxBytes bounds what any stage decodes to.
const maxBytes = min(limits.ChunkBytes, math.MaxInt/2)

// compressorOverhead is more than any compressor's headers take.
const compressorOverhead = 4 << 10

// step is a stage with the size of what it decodes to.
type step struct {
	Stage
	size  int // or Varies
	limit int
}

// Chain is a format.Decoder.
type Chain struct {
	stages          []Stage
	cells, cellSize int
	storedSize      int // or Varies
	storedLimit     int

	// In the order of decoding:
	whole   []step
	blosc   *step
	shuffle int    // the width of a cell, or 0
	swap    int    // the width of a word, or 0
	spans   []step // of text: they reorder its table of spans
}

// NewChain returns the decoder of chunks of a shape, whose cells have cellSize
// bytes, or 0 for variable-length text. The stages are in the order in which the
// writer applied them, starting from little-endian cells in C order: for example
// BigEndian(4), Shuffle(4), Zlib(). Nil stages are left out.
func NewChain(shape []int, cellSize int, stages ...Stage) (*Chain, error) {
	cells, err := CountCells(shape, cellSize)
	if err != nil {
		return nil, err
	}
	stages = slices.DeleteFunc(slices.Clone(stages), func(s Stage) bool { return s == nil })
	c := &Chain{stages: stages, cells: cells, cellSize: cellSize}
	size, limit := cells*cellSize, cells*cellSize
	if cellSize == 0 {
		if stages, err = c.takeTextStages(stages); err != nil {
			return nil, err
		}
		size, limit = Varies, maxBytes
	}
	steps := make([]step, 0, len(stages))
	for _, stage := range stages {
		if _, nothingToUndo := stage.(lossyStage); nothingToUndo {
			continue
		}
		steps = append(steps, step{stage, size, limit})
		if size != Varies {
			size = stage.EncodedSize(size)
		}
		if size > maxBytes {
			return nil, fault.New(fault.ErrLimit, "a chunk is over the limit of %d bytes in the codec %s", maxBytes, stage.Name())
		}
		if limit = encodedLimit(stage, limit); size != Varies {
			limit = size
		}
	}
	c.storedSize, c.storedLimit = size, limit
	c.whole = c.takeLazySteps(steps)
	slices.Reverse(c.whole)
	return c, nil
}

// encodedLimit bounds what a stage makes of at most n bytes.
func encodedLimit(stage Stage, n int) int {
	limit := int64(max(stage.EncodedSize(n), n+n/2+compressorOverhead))
	if expanding, ok := stage.(Expanding); ok {
		limit = expanding.MaxEncodedSize(n)
	}
	return int(min(limit, maxBytes))
}

// StoredSize is the length of every stored chunk, or Varies, and a bound on it.
func (c *Chain) StoredSize() (size, limit int) { return c.storedSize, c.storedLimit }

// CountCells returns the number of cells in a chunk, or an error if it is too large to decode.
func CountCells(shape []int, cellSize int) (int, error) {
	if cellSize == 0 {
		cellSize = spanBytes
	}
	cells := 1
	for _, n := range shape {
		if n < 0 || cellSize < 0 || n > 0 && cells > maxBytes/cellSize/n {
			return 0, fault.New(fault.ErrLimit, "a chunk of shape %v is over the limit of %d bytes", shape, maxBytes)
		}
		cells *= n
	}
	return cells, nil
}

// takeLazySteps takes the leading steps that can be undone for a run of cells, and returns the rest.
func (c *Chain) takeLazySteps(steps []step) []step {
	if c.cellSize == 0 {
		return steps
	}
	if s, ok := leading[swapStage](steps); ok && c.cellSize%int(s) == 0 {
		c.swap, steps = int(s), steps[1:]
	}
	if s, ok := leading[shuffleStage](steps); ok {
		c.shuffle, steps = int(s), steps[1:]
	} else if _, ok := leading[bloscStage](steps); ok {
		c.blosc, steps = &steps[0], steps[1:]
	}
	return steps
}

func leading[S Stage](steps []step) (stage S, ok bool) {
	if len(steps) > 0 {
		stage, ok = steps[0].Stage.(S)
	}
	return stage, ok
}

// Seekable reports whether a part of a chunk costs only a part of the whole.
func (c *Chain) Seekable() bool {
	return len(c.whole) == 0 && c.shuffle == 0 && c.cellSize > 0
}

// Needs implements format.Decoder.
func (c *Chain) Needs(stored int64) format.Needs {
	if c.Seekable() {
		return format.Needs{}
	}
	needs := format.Needs{Whole: true, Lends: c.blosc == nil && c.shuffle == 0 && c.swap == 0}
	var latest int64 // what the steps so far have made, which is scratch if another follows
	for _, s := range c.whole {
		if s.worksInPlace(latest > 0) {
			continue
		}
		needs.Scratch += latest
		if latest = int64(s.size); s.size == Varies {
			latest = max(stored, 1)
		}
		needs.Scratch += scratchOf(s.Stage, s.size)
	}
	return needs
}

// worksInPlace reports whether a step takes no buffer, given whether its input may be changed.
func (s *step) worksInPlace(owned bool) bool {
	_, verifies := s.Stage.(checksum)
	_, predicts := s.Stage.(predictor)
	return verifies || predicts && owned
}

func scratchOf(stage Stage, n int) int64 {
	if roomy, ok := stage.(Roomy); ok && n != Varies {
		return roomy.Scratch(n)
	}
	return 0
}

// Plain reports whether a cell's bytes are at its own place in the stored chunk.
func (c *Chain) Plain() bool { return c.Seekable() && c.blosc == nil }

// String is Describe of the chain's stages.
func (c *Chain) String() string { return Describe(c.stages) }

// Describe names stages for users, in the order of decoding: "zlib, shuffle". It is "" for none.
func Describe(stages []Stage) string {
	names := make([]string, 0, 8)
	for _, stage := range slices.Backward(stages) {
		switch stage := stage.(type) {
		case nil:
		case bloscStage:
			names = append(names, stage.description)
		default:
			names = append(names, stage.Name())
		}
	}
	return strings.Join(names, ", ")
}
