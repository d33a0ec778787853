//go:build amd64 && !noasm

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The functions here do the whole blocks, and return how many values that was.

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
	if unsafe.Sizeof(dst[0]) == 4 {
		arithmeticFloat32(int(op), n, address(dst), x, y, xStep, yStep)
	} else {
		arithmeticFloat64(int(op), n, address(dst), x, y, xStep, yStep)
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
		return n, compareFloat32(int(relation), n, &dst[0], x, y, xStep, yStep)
	case float64:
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
	if n > 0 {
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
