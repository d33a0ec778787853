// Package simd applies one operation to every value of a slice, with AVX2 where the processor has it.
//
// Each function gives whole blocks to the assembly, and the rest to its portable twin.
// A dst may be the same slice as an operand of its type.
package simd

import "cmp"

// Float is a float of either width.
type Float interface{ float32 | float64 }

// Number is what Compare takes.
type Number interface{ Float | int64 }

// Operator is an arithmetic operation on two floats.
type Operator int

// The operators.
const (
	Add Operator = iota
	Subtract
	Multiply
	Divide
	Least    // of those that are not NaN; a, if they are equal
	Greatest // likewise
)

// Arithmetic sets dst to a op b. An operand of one value stands for all.
func Arithmetic[T Float](op Operator, dst, a, b []T) {
	n := arithmeticFast(op, dst, a, b)
	arithmetic(op, dst[n:], from(a, n), from(b, n))
}

// AddIndexes adds each of src to its place in dst.
func AddIndexes(dst, src []int32) {
	for i := addIndexesFast(dst, src[:len(dst)]); i < len(dst); i++ {
		dst[i] += src[i]
	}
}

// AddFlags adds each flag to its count.
func AddFlags(counts []int64, flags []uint8) {
	for i := addFlagsFast(counts, flags[:len(counts)]); i < len(counts); i++ {
		counts[i] += int64(flags[i])
	}
}

// Relation is a test of two numbers. For "greater", swap the operands.
type Relation int

// The relations. Only Unordered holds for a NaN, and it holds for nothing else.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessOrEqual
	Unordered
)

// Compare sets dst to 1 where a relation holds and 0 elsewhere, and reports
// whether it met a NaN. An operand of one value stands for all.
func Compare[T Number](relation Relation, dst []uint8, a, b []T) (sawNaN bool) {
	n, sawNaN := compareFast(relation, dst, a, b)
	return CompareOrdered(relation, dst[n:], from(a, n), from(b, n)) || sawNaN
}

// CompareAny is Compare for the types that have assembly, and CompareOrdered for the rest.
func CompareAny[T cmp.Ordered](relation Relation, dst []uint8, a, b []T) (sawNaN bool) {
	switch x := any(&a).(type) {
	case *[]float32:
		return Compare(relation, dst, *x, *any(&b).(*[]float32))
	case *[]float64:
		return Compare(relation, dst, *x, *any(&b).(*[]float64))
	case *[]int64:
		return Compare(relation, dst, *x, *any(&b).(*[]int64))
	default:
		return CompareOrdered(relation, dst, a, b)
	}
}

// Function is an operation on one float.
type Function int

// The functions.
const (
	Abs Function = iota
	Negate
	Floor
	Ceil
	Trunc
	RoundToEven
	Round // halves away from zero
	Sqrt
)

// Map sets dst to f of src.
func Map[T Float](f Function, dst, src []T) {
	n := mapFast(f, dst, src[:len(dst)])
	mapFloats(f, dst[n:], src[n:])
}

// Outside returns the index of the first value below low or above high, or -1. A NaN is neither.
func Outside[T Float](values []T, low, high T) int {
	for i := insideFast(values, low, high); i < len(values); i++ {
		if values[i] < low || values[i] > high {
			return i
		}
	}
	return -1
}

// Choose sets dst to a where a flag is 1, and to b where it is 0. An operand of one value stands for all.
func Choose[T any](dst []T, flags []uint8, a, b []T) {
	n := chooseFast(dst, flags[:len(dst)], a, b)
	choose(dst[n:], flags[n:], from(a, n), from(b, n))
}

// Widen converts src to dst.
func Widen(dst []float64, src []float32) {
	n := widenFast(dst, src[:len(dst)])
	convert(dst[n:], src[n:])
}

// Narrow rounds src to dst, and reports whether any result is infinite.
func Narrow(dst []float32, src []float64) (sawInfinity bool) {
	n, sawInfinity := narrowFast(dst, src[:len(dst)])
	return narrow(dst[n:], src[n:]) || sawInfinity
}

// Convert is Widen, Narrow or a copy.
func Convert[To, From Float](dst []To, src []From) {
	switch to := any(&dst).(type) {
	case *[]float64:
		if from, ok := any(&src).(*[]float32); ok {
			Widen(*to, *from)
			return
		}
	case *[]float32:
		if from, ok := any(&src).(*[]float64); ok {
			Narrow(*to, *from)
			return
		}
	}
	copy(dst, *any(&src).(*[]To))
}

// Gate is an operation on bits.
type Gate int

// The gates.
const (
	And Gate = iota
	Or
	AndNot
	Xor
)

// Combine sets dst to a gate b. An operand of one value stands for all.
func Combine(gate Gate, dst, a, b []uint8) {
	n := combineFast(gate, dst, a, b)
	combine(gate, dst[n:], from(a, n), from(b, n))
}

// from drops an operand's first n values, unless it is a single value for all.
func from[T any](operand []T, n int) []T {
	if len(operand) == 1 {
		return operand
	}
	return operand[n:]
}
