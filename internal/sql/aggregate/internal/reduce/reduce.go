// Package reduce holds the inner loops of the aggregates over floats.
//
// Every function skips NaN, and the values whose byte in the mask is 0.
// A nil mask skips nothing. Those named Each keep a state for each value.
package reduce

import "math"

// Float is the type of a value.
type Float interface{ float32 | float64 }

func takes[T Float](value T, mask []uint8, i int) bool {
	return value == value && (mask == nil || mask[i] != 0) // NaN alone differs from itself
}

// Sum adds up and counts the values.
func Sum[T Float](values []T, mask []uint8) (sum float64, count int64) {
	done, sum, count := sumFast(values, mask)
	for i := done; i < len(values); i++ {
		if takes(values[i], mask, i) {
			sum += float64(values[i])
			count++
		}
	}
	return sum, count
}

// SumAll is Sum at twice the speed for values that are all numbers. It gives NaN if one is not.
func SumAll[T Float](values []T) float64 {
	done, sum := sumAllFast(values)
	for _, value := range values[done:] {
		sum += float64(value)
	}
	return sum
}

// Moments returns the values' count, their mean, and the sum of their squared distances from it.
func Moments[T Float](values []T, mask []uint8) (count, mean, squares float64) {
	sum, n := Sum(values, mask)
	if n == 0 {
		return 0, 0, 0
	}
	count, mean = float64(n), sum/float64(n)
	done, drift, squares := deviationsFast(values, mask, mean)
	for i := done; i < len(values); i++ {
		if takes(values[i], mask, i) {
			distance := float64(values[i]) - mean
			drift += distance
			squares += distance * distance
		}
	}
	// The distances would add up to 0 but for the rounding of the mean, which this undoes.
	return count, mean + drift/count, max(squares-drift*(drift/count), 0)
}

// Products counts the pairs of numbers, and adds up their distances y and x from a centre: n, y, x, y², x² and xy.
func Products(ys, xs []float64, mask []uint8, y0, x0 float64) [6]float64 {
	done, sums := productsFast(ys, xs[:len(ys)], mask, y0, x0)
	for i := done; i < len(ys); i++ {
		if takes(ys[i], mask, i) && takes(xs[i], nil, i) {
			y, x := ys[i]-y0, xs[i]-x0
			for k, term := range [6]float64{1, y, x, y * y, x * x, x * y} {
				sums[k] += term
			}
		}
	}
	return sums
}

// Beats reports whether value should replace best, which is NaN until there is a value.
func Beats[T Float](value, best T, greatest bool) bool {
	if greatest {
		return value > best || math.IsNaN(float64(best))
	}
	return value < best || math.IsNaN(float64(best))
}

// Extreme returns the least or the greatest of best and the values, or NaN if there is none.
func Extreme[T Float](best T, values []T, mask []uint8, greatest bool) T {
	i := 0
	for ; i < len(values) && math.IsNaN(float64(best)); i++ {
		if takes(values[i], mask, i) {
			best = values[i]
		}
	}
	if values = values[i:]; mask != nil {
		mask = mask[i:]
	}
	for i, best = extremeFast(best, values, mask, greatest); i < len(values); i++ {
		if takes(values[i], mask, i) && Beats(values[i], best, greatest) {
			best = values[i]
		}
	}
	return best
}

// AddEach adds each value to its sum. It takes 1 from the counts of those that it skips, and leaves the rest untouched.
func AddEach[T Float](sums []float64, counts []int64, values []T, mask []uint8) {
	sums, counts = sums[:len(values)], counts[:len(values)]
	for i := addEachFast(sums, counts, values, mask); i < len(values); i++ {
		if takes(values[i], mask, i) {
			sums[i] += float64(values[i])
		} else {
			counts[i]--
		}
	}
}

// MomentsEach adds each value to a state such as Moments returns, by Welford's method.
func MomentsEach[T Float](counts, means, squares []float64, values []T, mask []uint8) {
	counts, means, squares = counts[:len(values)], means[:len(values)], squares[:len(values)]
	for i := momentsEachFast(counts, means, squares, values, mask); i < len(values); i++ {
		if takes(values[i], mask, i) {
			before := float64(values[i]) - means[i]
			counts[i]++
			means[i] += before / counts[i]
			squares[i] += before * (float64(values[i]) - means[i])
		}
	}
}

// ComomentsEach is MomentsEach for pairs. The states are in the order of Products, with means for the sums of y and x.
func ComomentsEach(states *[6][]float64, ys, xs []float64, mask []uint8) {
	n := len(ys)
	counts, yMeans, xMeans, yy, xx, xy := states[0][:n], states[1][:n], states[2][:n], states[3][:n], states[4][:n], states[5][:n]
	for i := comomentsEachFast(states, ys, xs[:n], mask); i < n; i++ {
		if takes(ys[i], mask, i) && takes(xs[i], nil, i) {
			y, x, share := ys[i]-yMeans[i], xs[i]-xMeans[i], 1/(counts[i]+1)
			weight := counts[i] * share
			counts[i], yMeans[i], xMeans[i] = counts[i]+1, yMeans[i]+y*share, xMeans[i]+x*share
			yy[i], xx[i], xy[i] = yy[i]+weight*y*y, xx[i]+weight*x*x, xy[i]+weight*x*y
		}
	}
}

// ExtremeEach replaces each of best that its value beats.
func ExtremeEach[T Float](best, values []T, mask []uint8, greatest bool) {
	best = best[:len(values)]
	for i := extremeEachFast(best, values, mask, greatest); i < len(values); i++ {
		if takes(values[i], mask, i) && Beats(values[i], best[i], greatest) {
			best[i] = values[i]
		}
	}
}
