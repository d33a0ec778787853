//go:build amd64 && !noasm && !ravel_portable

package shuffle

import "golang.org/x/sys/cpu"

// The functions here do the whole vectors, and return how many cells or bytes that was.

const vectorBytes = 32

func interleaveFast(dst []byte, planes [][]byte, first int) int {
	n := len(dst) / len(planes) &^ (vectorBytes - 1)
	if !cpu.X86.HasAVX2 || n == 0 {
		return 0
	}
	for _, plane := range planes {
		_ = plane[first+n-1] // the kernels check no bounds
	}
	switch len(planes) {
	case 2:
		interleave2AVX2(dst, planes, first, n)
	case 4:
		interleave4AVX2(dst, planes, first, n)
	case 8:
		interleave8AVX2(dst, planes, first, n)
	default:
		return 0
	}
	return n
}

func transposeBitsFast(words []byte) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	n := len(words) &^ (vectorBytes - 1)
	transposeBitsAVX2(words[:n])
	return n
}

func swapFast(dst, src []byte, width int) int {
	var order [16]byte
	if !cpu.X86.HasAVX2 || len(order)%width != 0 {
		return 0
	}
	for i := range order {
		order[i] = byte(i ^ (width - 1))
	}
	n := len(src) &^ (vectorBytes - 1)
	permuteAVX2(dst[:n], src[:n], &order)
	return n
}
