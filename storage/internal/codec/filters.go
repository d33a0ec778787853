package codec

import (
	"errors"
	"io"
	"math"

	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// filter maps numbers of one type to as many of another. Its function sees both little-endian.
type filter struct {
	name            string
	decoded, stored Number
	convert         func(dst, src []byte)
	invert          func(dst, src []byte) error // nil if it cannot be written
}

func (f *filter) Name() string          { return f.name }
func (f *filter) EncodedSize(n int) int { return n / f.decoded.Size * f.stored.Size }

func (f *filter) Decode(dst, src []byte) (int, error) {
	if len(src)%f.stored.Size != 0 {
		return 0, io.ErrUnexpectedEOF
	}
	n := len(src) / f.stored.Size * f.decoded.Size
	if n > len(dst) {
		return 0, io.ErrShortBuffer
	}
	if f.stored.BigEndian {
		var scratch pool.Buffer
		defer scratch.Release()
		swapped := scratch.Take(len(src))
		shuffle.Swap(swapped, src, f.stored.Size)
		src = swapped
	}
	f.convert(dst[:n], src)
	if f.decoded.BigEndian {
		shuffle.Swap(dst, dst[:n], f.decoded.Size)
	}
	return n, nil
}

// mapFloats fills dst with a function of each value in src.
func mapFloats(dst []byte, to Number, src []byte, from Number, apply func(float64) float64) {
	for i := range len(src) / from.Size {
		to.PutBits(dst[i*to.Size:], to.BitsOf(apply(from.float(from.bits(src[i*from.Size:])))))
	}
}

// mapIntegers copies integers, or their running sum, wrapping round on overflow.
func mapIntegers(dst []byte, to Number, src []byte, from Number, accumulate bool) {
	var value uint64
	for i := range len(src) / from.Size {
		if !accumulate {
			value = 0
		}
		value += from.integer(from.bits(src[i*from.Size:]))
		to.PutBits(dst[i*to.Size:], value)
	}
}

func integers(a, b Number) bool { return a.Class != format.Float && b.Class != format.Float }

// Delta stores the first number, and then each one's difference from the last.
func Delta(decoded, stored Number) Stage {
	// NumPy sums in a type that holds both.
	precision := Number{Class: format.Float, Size: max(floatSize(decoded), floatSize(stored))}
	var invert func(dst, src []byte) error
	if integers(decoded, stored) { // differences of floats would change the values that are there already
		invert = func(dst, src []byte) error { return storeIntegers(dst, stored, src, decoded, true) }
	}
	return &filter{"delta", decoded, stored, func(dst, src []byte) {
		if integers(decoded, stored) {
			mapIntegers(dst, decoded, src, stored, true)
			return
		}
		var sum float64
		mapFloats(dst, decoded, src, stored, func(step float64) float64 {
			sum = precision.round(sum + step)
			return sum
		})
	}, invert}
}

// floatSize is the size of the smallest float that NumPy takes to hold every n.
func floatSize(n Number) int {
	if n.Class == format.Float {
		return n.Size
	}
	return min(2*n.Size, 8)
}

// FixedScaleOffset stores (value - offset) * scale, rounded.
func FixedScaleOffset(decoded, stored Number, scale, offset float64) Stage {
	scale, offset = stored.round(scale), stored.round(offset)
	return &filter{"fixed scale-offset", decoded, stored, func(dst, src []byte) {
		mapFloats(dst, decoded, src, stored, func(value float64) float64 {
			return stored.round(stored.round(value/scale) + offset)
		})
	}, func(dst, src []byte) error {
		return storeFloats(dst, stored, src, decoded, func(value float64) float64 { return math.RoundToEven((value - offset) * scale) })
	}}
}

// ScaleOffset stores (value - offset) * scale in the value's own type, of which the
// two are the bits. Integers are exact. It reports false for a scale that cannot be undone.
func ScaleOffset(n Number, scale, offset uint64) (Stage, bool) {
	const name = "scale-offset"
	if factor := n.float(scale); factor == 0 || math.IsNaN(factor) {
		return nil, false
	}
	if n.Class == format.Float {
		return FixedScaleOffset(n, n, n.float(scale), n.float(offset)), true
	}
	return &filter{name, n, n, func(dst, src []byte) {
		for at := 0; at < len(src); at += n.Size {
			stored := n.integer(n.bits(src[at:]))
			quotient := uint64(int64(stored) / int64(n.integer(scale)))
			if n.Class == format.Uint {
				quotient = stored / scale
			}
			n.PutBits(dst[at:], quotient+offset)
		}
	}, nil}, true
}

// Cast stores numbers as another type, as the filters astype and quantize do.
func Cast(name string, decoded, stored Number) Stage {
	if decoded == stored {
		return Lossy(name)
	}
	return &filter{name, decoded, stored, func(dst, src []byte) {
		if integers(decoded, stored) {
			mapIntegers(dst, decoded, src, stored, false)
		} else {
			mapFloats(dst, decoded, src, stored, func(value float64) float64 { return value })
		}
	}, func(dst, src []byte) error {
		if integers(decoded, stored) {
			return storeIntegers(dst, stored, src, decoded, false)
		}
		return storeFloats(dst, stored, src, decoded, func(value float64) float64 { return value })
	}}
}

type lossyStage string

// Lossy is a filter that only discards precision, such as bit-round, and leaves nothing to undo.
func Lossy(name string) Stage { return lossyStage(name) }

func (s lossyStage) Name() string        { return string(s) }
func (lossyStage) EncodedSize(n int) int { return n }

func (lossyStage) Decode(dst, src []byte) (int, error) {
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	return copy(dst, src), nil
}

type packBitsStage struct{}

// PackBits stores booleans eight to a byte, the first in the highest bit, after
// a byte that counts the unused bits at the end.
func PackBits() Stage { return packBitsStage{} }

func (packBitsStage) Name() string          { return "packbits" }
func (packBitsStage) EncodedSize(n int) int { return 1 + (n+7)/8 }

func (packBitsStage) Decode(dst, src []byte) (int, error) {
	if len(src) == 0 || int(src[0]) > min(7, 8*(len(src)-1)) {
		return 0, errors.New("its count of unused bits is invalid")
	}
	n := 8*(len(src)-1) - int(src[0])
	if n > len(dst) {
		return 0, io.ErrShortBuffer
	}
	for i := range dst[:n] {
		dst[i] = src[1+i/8] >> (7 - i%8) & 1
	}
	return n, nil
}
