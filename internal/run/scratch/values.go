package scratch

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// AppendValues appends n of a vector's values, from lo on:
//
//	| has NULLs: 1 byte | a byte for each value, if it has | values |
//
// A number takes the width of its type, and texts are their uvarint lengths, then all their bytes.
func AppendValues(dst []byte, v *vec.Vector, lo, n int) []byte {
	if v.Nulls == nil {
		dst = append(dst, 0)
	} else {
		dst = append(append(dst, 1), v.Nulls[lo:lo+n]...)
	}
	switch layout := v.Type.Layout(); layout {
	case types.AsString:
		texts := vec.Values[string](v)[lo : lo+n]
		for _, text := range texts {
			dst = binary.AppendUvarint(dst, uint64(len(text)))
		}
		for _, text := range texts {
			dst = append(dst, text...)
		}
		return dst
	case types.AsInt64:
		return AppendIntegers(dst, vec.Values[int64](v)[lo:lo+n], Width(v.Type.Kind))
	default:
		return append(dst, v.Bytes()[lo*layout.Width():][:n*layout.Width()]...)
	}
}

// Width returns the bytes that a value of a numeric kind takes in a file.
func Width(kind types.Kind) int {
	switch kind {
	case types.Bool, types.Int8, types.Uint8:
		return 1
	case types.Int16, types.Uint16:
		return 2
	case types.Int32, types.Uint32, types.Float32:
		return 4
	default:
		return 8
	}
}

// AppendIntegers appends the low bytes of each value, little-endian.
func AppendIntegers(dst []byte, values []int64, width int) []byte {
	start, size := len(dst), len(values)*width
	dst = slices.Grow(dst, size)[:start+size]
	switch width {
	case 1:
		convert(dst[start:], values)
	case 2:
		convert(arrow.GetData[uint16](dst[start:]), values)
	case 4:
		convert(arrow.GetData[uint32](dst[start:]), values)
	default:
		copy(dst[start:], arrow.GetBytes(values))
	}
	return dst
}

func convert[To, From arrow.IntType | arrow.UintType](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = To(value)
	}
}

// Reader takes apart a block that this process built.
type Reader []byte

// Number reads a uvarint.
func (r *Reader) Number() int {
	n, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return int(n)
}

// AppendNumbers appends what Reader.Number reads.
func AppendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func (r *Reader) take(n int) []byte {
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

// Values reads what AppendValues wrote into n of a vector's values, from lo on.
// It does not clear NULLs that are marked there.
func (r *Reader) Values(v *vec.Vector, lo, n int) {
	if r.Number() != 0 {
		copy(v.MakeNulls()[lo:], r.take(n))
	}
	switch layout := v.Type.Layout(); layout {
	case types.AsString:
		r.texts(vec.Values[string](v)[lo : lo+n])
	case types.AsInt64:
		widen(vec.Values[int64](v)[lo:], r.take(n*Width(v.Type.Kind)), v.Type.Kind)
	default:
		copy(v.Bytes()[lo*layout.Width():], r.take(n*layout.Width()))
	}
}

// SomeValues reads n values, from lo on, of the total that AppendValues wrote to a block. They go to v from at on, and are not texts.
func SomeValues(v *vec.Vector, at int, block []byte, total, lo, n int) {
	values := block[1:]
	if block[0] != 0 {
		copy(v.MakeNulls()[at:], values[lo:][:n])
		values = values[total:]
	}
	if layout := v.Type.Layout(); layout == types.AsInt64 {
		width := Width(v.Type.Kind)
		widen(vec.Values[int64](v)[at:], values[lo*width:][:n*width], v.Type.Kind)
	} else {
		copy(v.Bytes()[at*layout.Width():], values[lo*layout.Width():][:n*layout.Width()])
	}
}

// texts makes one allocation for all.
func (r *Reader) texts(dst []string) {
	lengths, total := *r, 0
	for range dst {
		total += r.Number()
	}
	all := string(r.take(total))
	for i := range dst {
		n := lengths.Number()
		dst[i], all = all[:n], all[n:]
	}
}

func widen(dst []int64, src []byte, kind types.Kind) {
	switch kind {
	case types.Int8:
		convert(dst, arrow.GetData[int8](src))
	case types.Uint8:
		convert(dst, src)
	case types.Int16:
		convert(dst, arrow.GetData[int16](src))
	case types.Uint16:
		convert(dst, arrow.GetData[uint16](src))
	case types.Int32:
		convert(dst, arrow.GetData[int32](src))
	case types.Uint32:
		convert(dst, arrow.GetData[uint32](src))
	default:
		copy(arrow.GetBytes(dst), src)
	}
}
