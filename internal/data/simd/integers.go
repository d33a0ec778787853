package simd

import (
	"math"
	"unsafe"
)

// IntegerOperator is an operation on two integers.
type IntegerOperator int

// The operators.
const (
	Sum IntegerOperator = iota
	Difference
	Smaller
	Larger
)

// Integers sets dst to a op b, which wraps around, and reports whether any did. An operand of one value stands for all.
func Integers(op IntegerOperator, dst, a, b []int64) (overflowed bool) {
	n, overflowed := integersFast(op, dst, a, b)
	return integersPortable(op, dst[n:], from(a, n), from(b, n)) || overflowed
}

func integersPortable(op IntegerOperator, dst, a, b []int64) (overflowed bool) {
	j, k := indexMask(a), indexMask(b)
	var signs int64
	for i := range dst {
		switch x, y := a[i&j], b[i&k]; op {
		case Sum:
			dst[i], signs = x+y, signs|((x+y)^x)&((x+y)^y)
		case Difference:
			dst[i], signs = x-y, signs|(x^y)&(x^(x-y))
		case Smaller:
			dst[i] = min(x, y)
		case Larger:
			dst[i] = max(x, y)
		}
	}
	return signs < 0
}

// ToDoubles converts src to dst, which must be other memory, and reports whether every value fits in an int32.
func ToDoubles(dst []float64, src []int64) (small bool) {
	n := toDoublesFast(dst, src[:len(dst)])
	return toDoubles(dst[n:], src[n:])
}

func toDoubles(dst []float64, src []int64) (small bool) {
	var moved uint64
	for i, x := range src[:len(dst)] {
		dst[i], moved = float64(x), moved|uint64(x-math.MinInt32)
	}
	return moved <= math.MaxUint32
}

// MostRounded is the largest magnitude that ToIntegers takes.
const MostRounded = 1 << 51

// ToIntegers rounds floats in place, halves to even, and returns the same memory as integers.
func ToIntegers(values []float64) []int64 {
	// A sum of this size has no bits for a fraction, and the rounded value in its lowest ones.
	const shifter = 3 * MostRounded
	whole := unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	Arithmetic(Add, values, values, []float64{shifter})
	Integers(Difference, whole, whole, []int64{int64(math.Float64bits(shifter))})
	return whole
}

// Word is an unsigned integer of any width.
type Word interface {
	uint8 | uint16 | uint32 | uint64
}

// RunningSums sets each of dst to the sum of src up to there, which wraps around.
func RunningSums[W Word](dst, src []W) {
	var sum W
	n := runningSumsFast(dst[:len(src)], src)
	if n > 0 {
		sum = dst[n-1]
	}
	dst = dst[n:len(src)]
	for i, x := range src[n:] {
		sum += x
		dst[i] = sum
	}
}
