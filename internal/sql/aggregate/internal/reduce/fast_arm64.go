//go:build arm64 && !noasm && !ravel_portable

package reduce

// The functions here do the whole turns of a kernel's loop, and return how many values that was.

const hasKernels = true // every arm64 processor has NEON

func sumFast[T Float](values []T, mask []uint8) (done int, sum float64, count int64) {
	n, flags := whole(len(values), mask, foldCells)
	var sums [4]float64
	switch {
	case n == 0:
	case single(values):
		count = sum32NEON(as32(values), flags, n, &sums)
	default:
		count = sum64NEON(as64(values), flags, n, &sums)
	}
	return n, total(&sums), count
}

func sumAllFast[T Float](values []T) (done int, sum float64) {
	n, _ := whole(len(values), nil, foldCells)
	var sums [4]float64
	switch {
	case n == 0:
	case single(values):
		sumAll32NEON(as32(values), n, &sums)
	default:
		sumAll64NEON(as64(values), n, &sums)
	}
	return n, total(&sums)
}

func addEachFast[T Float](sums []float64, counts []int64, values []T, mask []uint8) int {
	n, flags := whole(len(values), mask, eachCells)
	switch {
	case n == 0:
	case single(values):
		addEach32NEON(as32(values), flags, n, &sums[0], &counts[0])
	default:
		addEach64NEON(as64(values), flags, n, &sums[0], &counts[0])
	}
	return n
}

// These are left to the portable loops.

func extremeFast[T Float](best T, _ []T, _ []uint8, _ bool) (int, T) { return 0, best }
func extremeEachFast[T Float](_, _ []T, _ []uint8, _ bool) int       { return 0 }
func addLayersFast[T Float](*States, int, *Layers[T]) int            { return 0 }
