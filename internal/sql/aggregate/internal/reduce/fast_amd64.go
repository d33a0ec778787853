//go:build amd64 && !noasm && !ravel_portable

package reduce

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// The functions here do the whole turns of a kernel's loop, and return how many values that was.

var hasKernels = cpu.X86.HasAVX2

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

func addLayersFast[T Float](s *States, first int, l *Layers[T]) int {
	n, _ := whole(l.Width, nil, eachCells)
	if n == 0 || len(l.Ys) == 0 {
		return 0
	}
	// The kernels check no bounds.
	rows := len(l.Ys)
	ys, xs, mask, layers := (*byte)(unsafe.Pointer(&l.Ys[0])), (*byte)(nil), start(l.Mask, 0, rows), rows/l.Width
	counts, y0, y, yy := start(s.N, first, n), start(s.Y0, first, n), start(s.Y, first, n), start(s.YY, first, n)
	x0, x, xx, xy := start(s.X0, first, n), start(s.X, first, n), start(s.XX, first, n), start(s.XY, first, n)
	form := 0
	if l.Xs != nil {
		form, xs = 1, (*byte)(unsafe.Pointer(start(l.Xs, 0, rows)))
	} else if l.Steady != nil {
		form, xs = 2, (*byte)(unsafe.Pointer(start(l.Steady, 0, layers)))
	}
	kernel := momentKernels[form][simd.Flag(single(l.Ys))][simd.Flag(simd.Wide)]
	kernel(ys, xs, mask, n, l.Width, layers, counts, y0, x0, y, x, yy, xx, xy)
	return n
}

var momentKernels = [3][2][2]func(ys, xs *byte, mask *uint8, n, stride, layers int, counts *int64, y0, x0, y, x, yy, xx, xy *float64){
	{{moments64AVX2, moments64Wide}, {moments32AVX2, moments32Wide}},
	{{comoments64AVX2, comoments64Wide}, {comoments32AVX2, comoments32Wide}},
	{{steadyComoments64AVX2, steadyComoments64Wide}, {steadyComoments32AVX2, steadyComoments32Wide}},
}

// start returns the address of n values, or nil for a nil slice.
func start[T any](values []T, first, n int) *T {
	if values == nil {
		return nil
	}
	return &values[first : first+n : len(values)][0]
}
