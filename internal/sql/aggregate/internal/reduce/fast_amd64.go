//go:build amd64 && !noasm && !ravel_portable

package reduce

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// The functions here do the whole turns of a kernel's loop, and return how many values that was.

const (
	foldCells = 16
	eachCells = 8
	maxCells  = 1 << 30 // the kernels count in 32 bits
)

// whole returns how many values a kernel can take, and its mask.
func whole(values int, mask []uint8, step int) (int, *uint8) {
	n := min(values, maxCells) &^ (step - 1)
	switch {
	case n == 0 || !cpu.X86.HasAVX2:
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

func sumFast[T Float](values []T, mask []uint8) (done int, sum float64, count int64) {
	n, flags := whole(len(values), mask, foldCells)
	var sums [4]float64
	var counts [8]int32
	switch {
	case n == 0:
		return 0, 0, 0
	case simd.Wide && single(values):
		sum32Wide(as32(values), flags, n, &sums, &counts)
	case simd.Wide:
		sum64Wide(as64(values), flags, n, &sums, &counts)
	case single(values):
		sum32AVX2(as32(values), flags, n, &sums, &counts)
	default:
		sum64AVX2(as64(values), flags, n, &sums, &counts)
	}
	for _, lane := range counts {
		count += int64(lane)
	}
	return n, total(&sums), count
}

func sumAllFast[T Float](values []T) (done int, sum float64) {
	n, _ := whole(len(values), nil, foldCells)
	var sums [4]float64
	switch {
	case n == 0:
	case simd.Wide && single(values):
		sumAll32Wide(as32(values), n, &sums)
	case simd.Wide:
		sumAll64Wide(as64(values), n, &sums)
	case single(values):
		sumAll32AVX2(as32(values), n, &sums)
	default:
		sumAll64AVX2(as64(values), n, &sums)
	}
	return n, total(&sums)
}

func deviationsFast[T Float](values []T, mask []uint8, centre float64) (done int, sum, squared float64) {
	n, flags := whole(len(values), mask, foldCells)
	var sums, squares [4]float64
	switch {
	case n == 0:
	case single(values):
		deviations32AVX2(as32(values), flags, n, centre, &sums, &squares)
	default:
		deviations64AVX2(as64(values), flags, n, centre, &sums, &squares)
	}
	return n, total(&sums), total(&squares)
}

func extremeFast[T Float](best T, values []T, mask []uint8, greatest bool) (int, T) {
	n, flags := whole(len(values), mask, foldCells)
	var room [8]T
	lanes := room[:32/unsafe.Sizeof(best)]
	switch {
	case n == 0:
		return 0, best
	case single(values) && greatest:
		max32AVX2(as32(values), flags, n, float32(best), as32(lanes))
	case single(values):
		min32AVX2(as32(values), flags, n, float32(best), as32(lanes))
	case greatest:
		max64AVX2(as64(values), flags, n, float64(best), as64(lanes))
	default:
		min64AVX2(as64(values), flags, n, float64(best), as64(lanes))
	}
	for _, lane := range lanes {
		if Beats(lane, best, greatest) {
			best = lane
		}
	}
	return n, best
}

func addEachFast[T Float](sums []float64, counts []int64, values []T, mask []uint8) int {
	n, flags := whole(len(values), mask, eachCells)
	switch {
	case n == 0:
	case single(values):
		addEach32AVX2(as32(values), flags, n, &sums[0], &counts[0])
	default:
		addEach64AVX2(as64(values), flags, n, &sums[0], &counts[0])
	}
	return n
}

func momentsEachFast[T Float](counts, means, squares []float64, values []T, mask []uint8) int {
	n, flags := whole(len(values), mask, eachCells)
	switch {
	case n == 0:
	case single(values):
		momentsEach32AVX2(as32(values), flags, n, 1, &counts[0], &means[0], &squares[0])
	default:
		momentsEach64AVX2(as64(values), flags, n, 1, &counts[0], &means[0], &squares[0])
	}
	return n
}

func extremeEachFast[T Float](best, values []T, mask []uint8, greatest bool) int {
	n, flags := whole(len(values), mask, eachCells)
	switch {
	case n == 0:
	case single(values) && greatest:
		maxEach32AVX2(as32(values), flags, n, as32(best))
	case single(values):
		minEach32AVX2(as32(values), flags, n, as32(best))
	case greatest:
		maxEach64AVX2(as64(values), flags, n, as64(best))
	default:
		minEach64AVX2(as64(values), flags, n, as64(best))
	}
	return n
}

func productsFast(ys, xs []float64, mask []uint8, y0, x0 float64) (done int, sums [6]float64) {
	n, flags := whole(len(ys), mask, eachCells)
	if n > 0 {
		var lanes [6][4]float64
		products64AVX2(&ys[0], flags, n, &xs[0], y0, x0, 1, &lanes)
		for k := range sums {
			sums[k] = total(&lanes[k])
		}
	}
	return n, sums
}

func comomentsEachFast(s *[6][]float64, ys, xs []float64, mask []uint8) int {
	n, flags := whole(len(ys), mask, eachCells)
	if n > 0 {
		comomentsEach64AVX2(&ys[0], flags, n, &xs[0], 1, &s[0][0], &s[1][0], &s[2][0], &s[3][0], &s[4][0], &s[5][0])
	}
	return n
}
