//go:build arm64 && !noasm && !ravel_portable

package shuffle

const vectorBytes = 16

// interleaveFast does the whole vectors, and returns how many cells that was.
func interleaveFast(dst []byte, planes [][]byte, first int) int {
	n := len(dst) / len(planes) &^ (vectorBytes - 1)
	if n == 0 {
		return 0
	}
	for _, plane := range planes {
		_ = plane[first+n-1] // the kernels check no bounds
	}
	switch len(planes) {
	case 2:
		interleave2NEON(dst, planes, first, n)
	case 4:
		interleave4NEON(dst, planes, first, n)
	case 8:
		interleave8NEON(dst, planes, first, n)
	default:
		return 0
	}
	return n
}

// These are left to the portable loops.

func transposeBitsFast([]byte) int    { return 0 }
func swapFast(_, _ []byte, _ int) int { return 0 }
