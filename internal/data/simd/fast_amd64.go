//go:build amd64 && !noasm && !ravel_portable

package simd

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The functions here do the whole blocks, and return how many values that was.

// Wide reports whether to use the AVX-512 kernels. Processors from before
// VBMI2 slow their clocks for those. GODEBUG=cpu.avx512f=off turns them off.
var Wide = cpu.X86.HasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2

const block = 32 // values to each turn of a kernel's loop

func wholeBlocks(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ (block - 1)
}

// stream returns where a kernel finds n values of an operand, and the bytes
// from one block to the next. A single value is one block that it never leaves.
func stream[T any](operand []T, n int, repeated *[block]T) (start *byte, step uintptr) {
	if len(operand) > 1 {
		return address(operand[:n:len(operand)]), unsafe.Sizeof(*repeated)
	}
	for i := range repeated {
		repeated[i] = operand[0]
	}
	return address(repeated[:]), 0
}

func address[T any](values []T) *byte { return (*byte)(unsafe.Pointer(&values[0])) }

func arithmeticFast[T Float](op Operator, dst, a, b []T) int {
	n := wholeBlocks(len(dst))
	if n == 0 {
		return 0
	}
	var left, right [block]T
	x, xStep := stream(a, n, &left)
	y, yStep := stream(b, n, &right)
	switch single, wide := unsafe.Sizeof(dst[0]) == 4, Wide && op <= Divide; {
	case single && wide:
		arithmeticFloat32Wide(int(op), n, address(dst), x, y, xStep, yStep)
	case single:
		arithmeticFloat32(int(op), n, address(dst), x, y, xStep, yStep)
	case wide:
		arithmeticFloat64Wide(int(op), n, address(dst), x, y, xStep, yStep)
	default:
		arithmeticFloat64(int(op), n, address(dst), x, y, xStep, yStep)
	}
	return n
}

func integersFast(op IntegerOperator, dst, a, b []int64) (n int, overflowed bool) {
	if n = wholeBlocks(len(dst)); n == 0 {
		return 0, false
	}
	var left, right [block]int64
	x, xStep := stream(a, n, &left)
	y, yStep := stream(b, n, &right)
	return n, integers(int(op), n, address(dst), x, y, xStep, yStep)
}

// toDoublesFast has done nothing if a value is large.
func toDoublesFast(dst []float64, src []int64) int {
	if n := wholeBlocks(len(dst)); n > 0 && !smallToDoubles(n, address(dst), address(src)) {
		return n
	}
	return 0
}

func addIndexesFast(dst, src []int32) int {
	n := wholeBlocks(len(dst))
	if n > 0 {
		addIndexes(0, n, address(dst), address(dst), address(src), 4*block, 4*block)
	}
	return n
}

func addFlagsFast(counts []int64, flags []uint8) int {
	n := wholeBlocks(len(counts))
	if n > 0 {
		addFlags(n, address(counts), &flags[0])
	}
	return n
}

func compareFast[T Number](relation Relation, dst []uint8, a, b []T) (n int, sawNaN bool) {
	if n = wholeBlocks(len(dst)); n == 0 {
		return 0, false
	}
	var left, right [block]T
	x, xStep := stream(a, n, &left)
	y, yStep := stream(b, n, &right)
	switch any(left[0]).(type) {
	case float32:
		if Wide {
			return n, compareFloat32Wide(int(relation), n, &dst[0], x, y, xStep, yStep)
		}
		return n, compareFloat32(int(relation), n, &dst[0], x, y, xStep, yStep)
	case float64:
		if Wide {
			return n, compareFloat64Wide(int(relation), n, &dst[0], x, y, xStep, yStep)
		}
		return n, compareFloat64(int(relation), n, &dst[0], x, y, xStep, yStep)
	default:
		return n, compareInt64(int(relation), n, &dst[0], x, y, xStep, yStep)
	}
}

func mapFast[T Float](f Function, dst, src []T) int {
	n := wholeBlocks(len(dst))
	switch {
	case n == 0:
	case unsafe.Sizeof(dst[0]) == 4:
		mapFloat32(int(f), n, address(dst), address(src))
	default:
		mapFloat64(int(f), n, address(dst), address(src))
	}
	return n
}

func widenFast(dst []float64, src []float32) int {
	n := wholeBlocks(len(dst))
	switch {
	case n == 0:
	case Wide:
		widenFloat32Wide(n, address(dst), address(src))
	default:
		widenFloat32(n, address(dst), address(src))
	}
	return n
}

func narrowFast(dst []float32, src []float64) (n int, sawInfinity bool) {
	n = wholeBlocks(len(dst))
	return n, n > 0 && narrowFloat64(n, address(dst), address(src))
}

func combineFast(gate Gate, dst, a, b []uint8) int {
	n := wholeBlocks(len(dst))
	if n == 0 {
		return 0
	}
	var left, right [block]uint8
	x, xStep := stream(a, n, &left)
	y, yStep := stream(b, n, &right)
	combineBytes(int(gate), n, &dst[0], x, y, xStep, yStep)
	return n
}

// insideFast does nothing if a value is outside.
func insideFast[T Float](values []T, low, high T) int {
	n := wholeBlocks(len(values))
	twice := func(x T) uint64 { return uint64(math.Float32bits(float32(x))) * (1<<32 | 1) }
	switch {
	case n == 0:
	case unsafe.Sizeof(low) == 4 && anyOutsideFloat32(n, address(values), twice(low), twice(high)):
	case unsafe.Sizeof(low) == 8 && anyOutsideFloat64(n, address(values), math.Float64bits(float64(low)), math.Float64bits(float64(high))):
	default:
		return n
	}
	return 0
}

func chooseFast[T any](dst []T, flags []uint8, a, b []T) int {
	n := wholeBlocks(len(dst))
	if n == 0 {
		return 0
	}
	var left, right [block]T
	x, xStep := stream(a, n, &left)
	y, yStep := stream(b, n, &right)
	switch any((*T)(nil)).(type) {
	case *uint8:
		choose8(n, address(dst), &flags[0], x, y, xStep, yStep)
	case *float32, *int32:
		choose32(n, address(dst), &flags[0], x, y, xStep, yStep)
	case *float64, *int64:
		choose64(n, address(dst), &flags[0], x, y, xStep, yStep)
	default:
		return 0
	}
	return n
}

// elementaryFast does all of the values or none: it pads the last few, so that a result does not depend on its place.
func elementaryFast(f Elementary, dst, a, b []float64) (done, sawIrregular bool) {
	const lanes = 4
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return false, false
	}
	var left, right, results [block]float64
	n := len(dst) &^ (lanes - 1)
	if n > 0 {
		x, xStep := stream(a, n, &left)
		y, yStep := stream(b, n, &right)
		sawIrregular = elementary(int(f), n, address(dst), x, y, xStep/(block/lanes), yStep/(block/lanes))
	}
	if n < len(dst) {
		for i := range lanes {
			last := min(n+i, len(dst)-1)
			left[i], right[i] = a[last&indexMask(a)], b[last&indexMask(b)]
		}
		sawIrregular = elementary(int(f), lanes, address(results[:]), address(left[:]), address(right[:]), 0, 0) || sawIrregular
		copy(dst[n:], results[:])
	}
	return true, sawIrregular
}
