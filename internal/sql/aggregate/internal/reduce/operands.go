//go:build (amd64 || arm64) && !noasm && !ravel_portable

package reduce

import "unsafe"

const (
	foldCells = 16
	eachCells = 8
	maxCells  = 1 << 30 // the kernels count in 32 bits
)

// whole returns how many values a kernel can take, and its mask.
func whole(values int, mask []uint8, step int) (int, *uint8) {
	n := min(values, maxCells) &^ (step - 1)
	switch {
	case n == 0 || !hasKernels:
		return 0, nil
	case mask == nil:
		return n, nil
	default:
		return n, &mask[:n][0] // the kernels check no bounds
	}
}

func single[T Float](values []T) bool   { return unsafe.Sizeof(values[0]) == 4 }
func as32[T Float](values []T) *float32 { return (*float32)(unsafe.Pointer(&values[0])) }
func as64[T Float](values []T) *float64 { return (*float64)(unsafe.Pointer(&values[0])) }
func total(lanes *[4]float64) float64   { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]) }
