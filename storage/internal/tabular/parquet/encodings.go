package parquet

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

// batch is some values of a physical type, none of them NULL.
type batch struct {
	n, width int
	fixed    []byte   // as in the plain encoding, but with a byte for each Boolean
	texts    []string // in place of fixed, if the width is 0. They outlive the page.

	scratch []byte
	numbers []uint32
}

// own makes room for fixed values that are not in the page as they are.
func (b *batch) own() []byte {
	b.scratch = resized(b.scratch, b.n*b.width)
	b.fixed = b.scratch
	return b.fixed
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// decoder fills a batch with the next b.n values of a page.
type decoder func(b *batch) error

// newDecoder returns the decoder of a page that has no dictionary.
func newDecoder(encoding meta.Encoding, physical meta.Physical, width int, data []byte) (decoder, error) {
	isBytes := physical == meta.ByteArray || physical == meta.FixedLenByteArray
	switch {
	case encoding == meta.Plain && physical == meta.Boolean:
		return booleans(bitsAsRuns(data)), nil
	case encoding == meta.RLE && physical == meta.Boolean:
		body, _, err := cutSized(data)
		return booleans(runs{rest: body, width: 1}), err
	case encoding == meta.Plain && physical == meta.ByteArray:
		return plainTexts(data), nil
	case encoding == meta.Plain:
		return plainFixed(data), nil
	case encoding == meta.ByteStreamSplit && width > 0 && len(data)%width == 0:
		return splitStreams(data, len(data)/width), nil
	case encoding == meta.DeltaBinaryPacked && (physical == meta.Int32 || physical == meta.Int64):
		return deltaIntegers(data)
	case encoding == meta.DeltaLengthByteArray && isBytes:
		return deltaTexts(nil, data)
	case encoding == meta.DeltaByteArray && isBytes:
		prefixes, rest, err := cutDeltas(data)
		if err != nil {
			return nil, err
		}
		return deltaTexts(prefixes, rest)
	case encoding > meta.ByteStreamSplit:
		return nil, fault.New(fault.ErrUnsupported, "Parquet's encoding number %d is not supported", encoding)
	default:
		return nil, errors.New("a page's encoding does not fit its type or its size")
	}
}

// cutSized splits off the bytes that follow their length, a uint32.
func cutSized(data []byte) (body, rest []byte, err error) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil, errShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

func cutDeltas(data []byte) (*deltas, []byte, error) {
	numbers, err := newDeltas(data)
	if err != nil {
		return nil, nil, err
	}
	rest, err := numbers.after()
	return numbers, rest, err
}

func booleans(bits runs) decoder {
	return func(b *batch) error {
		b.numbers = resized(b.numbers, b.n)
		err := bits.read(b.numbers)
		flags := b.own()
		for i, bit := range b.numbers {
			flags[i] = byte(bit & 1)
		}
		return err
	}
}

func plainFixed(data []byte) decoder {
	return func(b *batch) error {
		size := b.n * b.width
		if size > len(data) {
			return errShort
		}
		b.fixed, data = data[:size], data[size:]
		return nil
	}
}

// plainTexts reads values that each follow their length. A batch's are cut from one copy.
func plainTexts(data []byte) decoder {
	return func(b *batch) (err error) {
		start := data
		for range b.n {
			if _, data, err = cutSized(data); err != nil {
				return err
			}
		}
		all, at := string(start[:len(start)-len(data)]), 0
		b.texts = resized(b.texts, b.n)
		for i := range b.texts {
			end := at + 4 + int(binary.LittleEndian.Uint32(start[at:]))
			b.texts[i], at = all[at+4:end], end
		}
		return nil
	}
}

// splitStreams reads BYTE_STREAM_SPLIT: the first byte of all the values, then the second, and so on.
func splitStreams(data []byte, count int) decoder {
	at := 0
	return func(b *batch) error {
		if b.n > count-at {
			return errShort
		}
		values, width := b.own(), b.width
		for stream := range width {
			for i, value := range data[stream*count+at:][:b.n] {
				values[i*width+stream] = value
			}
		}
		at += b.n
		return nil
	}
}

func deltaIntegers(data []byte) (decoder, error) {
	numbers, err := newDeltas(data)
	return func(b *batch) error {
		for values := b.own(); len(values) > 0; values = values[b.width:] {
			value, err := numbers.next()
			if err != nil {
				return err
			}
			if b.width == 4 {
				binary.LittleEndian.PutUint32(values, uint32(value))
			} else {
				binary.LittleEndian.PutUint64(values, uint64(value))
			}
		}
		return nil
	}, err
}

// deltaTexts reads the lengths of all the values, then their bytes. If there are
// prefixes, each value starts with so many bytes of the one before it.
func deltaTexts(prefixes *deltas, data []byte) (decoder, error) {
	lengths, data, err := cutDeltas(data)
	last, total := "", int64(0)
	return func(b *batch) error {
		b.texts, b.scratch = resized(b.texts, b.n), b.scratch[:0]
		var arena strings.Builder
		for i := range b.texts {
			prefix, err := nextLength(prefixes, len(last))
			if err != nil {
				return err
			}
			length, err := nextLength(lengths, len(data))
			if err != nil {
				return err
			}
			if total += int64(prefix + length); total > limits.ChunkBytes {
				return fault.New(fault.ErrLimit, "a page holds more than %d bytes of text", int64(limits.ChunkBytes))
			}
			if arena.Cap()-arena.Len() < prefix+length {
				arena.Reset()
				arena.Grow(max(prefix+length, 4096))
			}
			start := arena.Len()
			arena.WriteString(last[:prefix])
			arena.Write(data[:length])
			last, data = arena.String()[start:], data[length:]
			if b.texts[i] = last; b.width > 0 {
				if len(last) != b.width {
					return errors.New("a value does not have its column's length")
				}
				b.scratch = append(b.scratch, last...)
			}
		}
		b.fixed = b.scratch
		return nil
	}, err
}

func nextLength(lengths *deltas, most int) (int, error) {
	if lengths == nil {
		return 0, nil
	}
	value, err := lengths.next()
	if length := int(int32(value)); err == nil && length >= 0 && length <= most {
		return length, nil
	}
	return 0, errShort
}
