package convert

import (
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// screen tells the stored numbers that are NULL.
type screen[S number] struct {
	// Nearly all variables have at most two missing values, which the fast loops compare with.
	masks bool
	a, b  S

	others []S
	valid  *Interval
}

func newScreen[S number](missing []S, valid *Interval) screen[S] {
	missing = slices.DeleteFunc(slices.Clone(missing), func(v S) bool { return math.IsNaN(float64(v)) })
	slices.Sort(missing)
	missing = slices.Compact(missing)
	if len(missing) == 0 {
		return screen[S]{valid: valid}
	}
	second := min(1, len(missing)-1)
	return screen[S]{masks: true, a: missing[0], b: missing[second], others: missing[second+1:], valid: valid}
}

// simple reports whether a and b are all that there is to check.
func (s *screen[S]) simple() bool { return len(s.others) == 0 && s.valid == nil }

func (s *screen[S]) passesAll() bool { return !s.masks && s.simple() }

func (s *screen[S]) rejects(v S) bool {
	return s.masks && (v == s.a || v == s.b || slices.Contains(s.others, v)) ||
		s.valid != nil && (float64(v) < s.valid.Min || float64(v) > s.valid.Max)
}

// operands are the constants of a kernel, each in the low bytes of its word.
type operands [5]uint64

// The places in operands.
const (
	missingA = iota
	missingB
	masking // all ones if missingA and missingB count
	scaleBy
	offsetBy
)

func (s *screen[S]) operands() (o operands) {
	if s.masks {
		o[missingA], o[missingB], o[masking] = lane(s.a), lane(s.b), math.MaxUint64
	}
	return o
}

// lane returns the bits of a float, or an integer extended to 64 bits.
func lane[S number](v S) uint64 {
	switch v := any(v).(type) {
	case float32:
		return uint64(math.Float32bits(v))
	case float64:
		return math.Float64bits(v)
	}
	return uint64(int64(v))
}

// kernel converts n cells, a multiple of kernelCells. One that makes integers reports whether any is missing.
type kernel func(dst, src []byte, n int, o *[5]uint64) bool

const kernelCells = 8

// floats makes floats, with NaN for NULL.
type floats[S number, D float32 | float64] struct {
	screen[S]
	scale, offset D
	fast          kernel
	constants     operands
}

func newFloats[S number, D float32 | float64](s screen[S], packing *Packing) *floats[S, D] {
	c := &floats[S, D]{screen: s, scale: 1, offset: D(NoOffset()), constants: s.operands()}
	if packing != nil {
		c.scale, c.offset = D(packing.Scale), D(packing.Offset)
	}
	c.constants[scaleBy], c.constants[offsetBy] = lane(c.scale), lane(c.offset)
	if s.simple() {
		c.fast = kernelFor(S(0), D(0))
	}
	return c
}

func (c *floats[S, D]) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	src, out := view[S](cells), vec.Values[D](dst)[at:]
	if n := len(src) &^ (kernelCells - 1); n > 0 && c.fast != nil {
		c.fast(bytesOf(out[:n]), cells, n, (*[5]uint64)(&c.constants))
		src, out = src[n:], out[n:]
	}
	out = out[:len(src)]
	if !c.simple() {
		for i, v := range src {
			out[i] = c.value(v)
		}
		return 0
	}
	masks, a, b, scale, offset := c.masks, c.a, c.b, c.scale, c.offset
	for i, v := range src {
		if masks && (v == a || v == b) {
			out[i] = D(math.NaN())
		} else {
			out[i] = unpack(D(v), scale, offset)
		}
	}
	return 0
}

func (c *floats[S, D]) value(v S) D {
	if c.rejects(v) {
		return D(math.NaN())
	}
	return unpack(D(v), c.scale, c.offset)
}

// unpack rounds twice, as NumPy does. The conversion forbids a fused multiply-add.
func unpack[D float32 | float64](v, scale, offset D) D { return D(v*scale) + offset }

// halves makes floats of half-precision ones.
type halves[D float32 | float64] struct{ singles *floats[float32, D] }

func newHalves[D float32 | float64](rule *Rule) halves[D] {
	var missing []float32
	for _, bits := range view[uint16](rule.Missing) {
		missing = append(missing, float16.Frombits(bits).Float32())
	}
	return halves[D]{newFloats[float32, D](newScreen(missing, rule.Valid), rule.Packing)}
}

func (c halves[D]) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	out := vec.Values[D](dst)[at:]
	for i, bits := range view[uint16](cells) {
		out[i] = c.singles.value(float16.Frombits(bits).Float32())
	}
	return 0
}

// integers makes 64-bit integers, and marks the missing ones in Nulls.
type integers[S number] struct {
	screen[S]
	fast      kernel
	constants operands
}

func newIntegers[S number](s screen[S]) *integers[S] {
	return &integers[S]{screen: s, fast: kernelFor(S(0), int64(0)), constants: s.operands()}
}

func (c *integers[S]) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	src := view[S](cells)
	out := vec.Values[int64](dst)[at:][:len(src)]
	done, found := 0, false
	if n := len(src) &^ (kernelCells - 1); n > 0 && c.fast != nil {
		done, found = n, c.fast(bytesOf(out), cells, n, (*[5]uint64)(&c.constants))
	}
	a, b := c.a, c.b
	for i := done; i < len(src); i++ {
		out[i] = int64(src[i])
		found = found || src[i] == a || src[i] == b
	}
	switch {
	case !c.simple():
		for i, v := range src {
			if c.rejects(v) {
				dst.MakeNulls()[at+i] = 1
			}
		}
	case found && c.masks:
		nulls := dst.MakeNulls()[at:][:len(src)]
		for i, v := range src {
			nulls[i] = flag(v == a) | flag(v == b)
		}
	}
	return 0
}

func bytesOf[D number](values []D) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(D(0))))
}
