package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/compress"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// encodeFunc applies a codec. It is given an empty dst, and must not change src.
type encodeFunc func(c *compress.Compressor, dst, src []byte) ([]byte, error)

type (
	compressFunc  func(c *compress.Compressor, dst, src []byte, level int) []byte
	bloscSettings = compress.Blosc
)

var (
	writeZstd compressFunc = (*compress.Compressor).Zstd
	writeZlib compressFunc = (*compress.Compressor).Zlib
	writeGzip compressFunc = (*compress.Compressor).Gzip
)

// Workspace is one goroutine's memory for encoding. A result is valid until its next use.
type Workspace struct {
	compressor compress.Compressor
	buffers    [2][]byte
	texts      []byte
}

// Encoder applies the codecs that a Chain undoes. It is safe for concurrent use.
type Encoder struct {
	// Numeric is set if a codec works on the cells as numbers, so that even unused ones must be fit for it.
	Numeric bool

	steps []encodeFunc
	order []uint32 // of texts, unless it is C order
}

// Encoder returns the chain's inverse, or an error that names a codec which cannot be written.
func (c *Chain) Encoder() (*Encoder, error) {
	e := new(Encoder)
	for _, stage := range c.stages {
		if _, ok := stage.(varLenStage); ok && c.cellSize == 0 {
			e.orderTexts(c.cells)
			continue
		}
		step := encoderOf(stage)
		if step == nil {
			return nil, fault.New(fault.ErrUnsupported, "writing with the codec %s is not supported", stage.Name())
		}
		_, numeric := stage.(*filter)
		e.steps, e.Numeric = append(e.steps, step), e.Numeric || numeric
	}
	return e, nil
}

// orderTexts takes the steps so far, which are transposes, and finds where they put each cell.
func (e *Encoder) orderTexts(cells int) {
	if len(e.steps) == 0 {
		return
	}
	var numbers []byte
	for i := range cells {
		numbers = binary.LittleEndian.AppendUint32(numbers, uint32(i))
	}
	numbers, _ = e.Cells(new(Workspace), numbers) // a transpose of whole cells cannot fail
	for number := range slices.Chunk(numbers, 4) {
		e.order = append(e.order, binary.LittleEndian.Uint32(number))
	}
	e.steps = nil
}

// Cells encodes a whole chunk of little-endian cells in C order.
func (e *Encoder) Cells(w *Workspace, data []byte) (_ []byte, err error) {
	for i, step := range e.steps {
		if data, err = step(&w.compressor, w.buffers[i%2][:0], data); err != nil {
			return nil, err
		}
		w.buffers[i%2] = data
	}
	return data, nil
}

// Texts encodes a whole chunk of variable-length text.
func (e *Encoder) Texts(w *Workspace, texts []string) ([]byte, error) {
	if e.order != nil {
		given := texts
		texts = make([]string, len(given))
		for i, from := range e.order {
			texts[i] = given[from]
		}
	}
	w.texts = compress.AppendTexts(w.texts[:0], texts)
	return e.Cells(w, w.texts)
}

// Tuned returns a stage that compresses at a level, and shuffles cells of a width, if it is of a kind that does.
func Tuned(stage Stage, level, width int) Stage {
	switch s := stage.(type) {
	case compressor:
		s.level = level
		return s
	case bloscStage:
		if s.how.Level = level; s.how.Shuffle != 0 { // of bits too: each frame says what was done
			s.how.Shuffle = width
		}
		return s
	}
	return stage
}

// encoderOf returns nil for a stage that has no inverse here.
func encoderOf(stage Stage) encodeFunc {
	switch s := stage.(type) {
	case compressor:
		if s.compress != nil {
			return func(c *compress.Compressor, dst, src []byte) ([]byte, error) {
				return s.compress(c, dst, src, s.level), nil
			}
		}
	case bloscStage:
		return func(c *compress.Compressor, dst, src []byte) ([]byte, error) { return c.Blosc(dst, src, s.how), nil }
	case swapStage, lossyStage: // to keep more precision than a filter would harms no reader
		return filling(stage, stage.Decode)
	case *transposeStage:
		return filling(stage, s.inverse().Decode)
	case shuffleStage:
		return filling(stage, func(dst, src []byte) (int, error) {
			compress.Shuffle(dst, src, int(s))
			return len(dst), nil
		})
	case checksum:
		return s.encode
	case packBitsStage:
		return filling(stage, packBits)
	case *filter:
		if s.invert != nil {
			return filling(stage, s.encode)
		}
	}
	return nil
}

// filling adapts a function that fills a buffer of the stage's EncodedSize.
func filling(stage Stage, fill func(dst, src []byte) (int, error)) encodeFunc {
	return func(_ *compress.Compressor, dst, src []byte) ([]byte, error) {
		size := stage.EncodedSize(len(src))
		dst = slices.Grow(dst, size)[:size]
		_, err := fill(dst, src)
		return dst, err
	}
}

func writeSizedLZ4(c *compress.Compressor, dst, src []byte, _ int) []byte {
	return c.LZ4(binary.LittleEndian.AppendUint32(dst, uint32(len(src))), src)
}

func (c checksum) encode(_ *compress.Compressor, dst, src []byte) ([]byte, error) {
	if c.place == AtStart {
		return append(binary.LittleEndian.AppendUint32(dst, c.sum(src)), src...), nil
	}
	return binary.LittleEndian.AppendUint32(append(dst, src...), c.sum(src)), nil
}

func (s *transposeStage) inverse() Stage {
	stored, back := make([]int, len(s.order)), make([]int, len(s.order))
	for i, dim := range s.order {
		stored[i], back[dim] = s.shape[dim], i
	}
	return Transpose(stored, back)
}

func packBits(dst, src []byte) (int, error) {
	clear(dst)
	dst[0] = byte(-len(src) & 7)
	for i, flag := range src {
		dst[1+i/8] |= flag << (7 - i%8)
	}
	return len(dst), nil
}

func (f *filter) encode(dst, src []byte) (int, error) {
	if f.decoded.BigEndian {
		src = slices.Clone(src)
		shuffle.Swap(src, src, f.decoded.Size)
	}
	if err := f.invert(dst, src); err != nil {
		return 0, fault.New(fault.ErrValue, "the codec %s cannot hold a value: %w", f.name, err)
	}
	if f.stored.BigEndian {
		shuffle.Swap(dst, dst, f.stored.Size)
	}
	return len(dst), nil
}

var errBeyondType = errors.New("it is missing, or beyond the type that is stored")

// storeIntegers inverts mapIntegers.
func storeIntegers(dst []byte, stored Number, src []byte, decoded Number, differences bool) error {
	var last uint64
	spare := 64 - 8*decoded.Size
	for i := range len(src) / decoded.Size {
		value := decoded.integer(decoded.bits(src[i*decoded.Size:]))
		stored.PutBits(dst[i*stored.Size:], value-last)
		if (last+stored.integer(stored.bits(dst[i*stored.Size:])))<<spare != value<<spare {
			return errBeyondType
		}
		if differences {
			last = value
		}
	}
	return nil
}

// storeFloats is mapFloats, except that an integer must hold its value.
func storeFloats(dst []byte, stored Number, src []byte, decoded Number, apply func(float64) float64) (err error) {
	var cell [8]byte
	mapFloats(dst, stored, src, decoded, func(value float64) float64 {
		if value = apply(value); stored.Class != format.Float {
			value = math.RoundToEven(value)
			stored.PutBits(cell[:], stored.BitsOf(value))
			if stored.float(stored.bits(cell[:])) != value {
				err = errBeyondType
			}
		}
		return value
	})
	return err
}
