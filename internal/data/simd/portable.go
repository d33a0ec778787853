package simd

import (
	"cmp"
	"encoding/binary"
	"math"
)

// indexMask, ANDed with an index, keeps it for a vector and makes it 0 for a single value.
func indexMask[T any](operand []T) int {
	if len(operand) == 1 {
		return 0
	}
	return -1
}

func arithmetic[T Float](op Operator, dst, a, b []T) {
	j, k := indexMask(a), indexMask(b)
	switch op {
	case Add:
		for i := range dst {
			dst[i] = a[i&j] + b[i&k]
		}
	case Subtract:
		for i := range dst {
			dst[i] = a[i&j] - b[i&k]
		}
	case Multiply:
		for i := range dst {
			dst[i] = a[i&j] * b[i&k]
		}
	case Divide:
		for i := range dst {
			dst[i] = a[i&j] / b[i&k]
		}
	case Least, Greatest:
		for i := range dst {
			x, y := a[i&j], b[i&k]
			if dst[i] = x; isNaN(x) || op == Least && y < x || op == Greatest && y > x {
				dst[i] = y
			}
		}
	}
}

// choose indexes a pair rather than branching, as conditions on data are unpredictable.
func choose[T any](dst []T, flags []uint8, a, b []T) {
	j, k := indexMask(a), indexMask(b)
	for i, flag := range flags[:len(dst)] {
		dst[i] = [2]T{b[i&k], a[i&j]}[flag&1]
	}
}

// Flag returns 1 for true and 0 for false, without a branch.
func Flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func isNaN[T cmp.Ordered](x T) bool { return x != x } // only a NaN differs from itself

// CompareOrdered is Compare for any ordered type, without assembly.
func CompareOrdered[T cmp.Ordered](relation Relation, dst []uint8, a, b []T) (sawNaN bool) {
	j, k := indexMask(a), indexMask(b)
	var unordered uint8
	for i := range dst {
		x, y := a[i&j], b[i&k]
		nan := Flag(isNaN(x)) | Flag(isNaN(y))
		unordered |= nan
		switch relation {
		case Equal:
			dst[i] = Flag(x == y)
		case NotEqual:
			dst[i] = Flag(x != y) &^ nan
		case Less:
			dst[i] = Flag(x < y)
		case LessOrEqual:
			dst[i] = Flag(x <= y)
		case Unordered:
			dst[i] = nan
		}
	}
	return unordered != 0
}

func mapFloats[T Float](f Function, dst, src []T) {
	for i := range dst {
		x := float64(src[i])
		switch f {
		case Abs:
			x = math.Abs(x)
		case Negate:
			x = -x
		case Floor:
			x = math.Floor(x)
		case Ceil:
			x = math.Ceil(x)
		case Trunc:
			x = math.Trunc(x)
		case RoundToEven:
			x = math.RoundToEven(x)
		case Round:
			x = math.Round(x)
		case Sqrt:
			x = math.Sqrt(x)
		}
		dst[i] = T(x)
	}
}

func convert[To, From Float](dst []To, src []From) {
	for i := range dst {
		dst[i] = To(src[i])
	}
}

func narrow(dst []float32, src []float64) (sawInfinity bool) {
	for i := range dst {
		dst[i] = float32(src[i])
		sawInfinity = sawInfinity || math.IsInf(float64(dst[i]), 0)
	}
	return sawInfinity
}

func combine(gate Gate, dst, a, b []uint8) {
	i := 0
	for ; i+8 <= len(dst); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], gate.apply(word(a, i), word(b, i)))
	}
	for j, k := indexMask(a), indexMask(b); i < len(dst); i++ {
		dst[i] = uint8(gate.apply(uint64(a[i&j]), uint64(b[i&k])))
	}
}

func word(operand []uint8, i int) uint64 {
	if len(operand) == 1 {
		return uint64(operand[0]) * 0x0101010101010101
	}
	return binary.LittleEndian.Uint64(operand[i:])
}

func (g Gate) apply(x, y uint64) uint64 {
	switch g {
	case And:
		return x & y
	case Or:
		return x | y
	case AndNot:
		return x &^ y
	default:
		return x ^ y
	}
}
