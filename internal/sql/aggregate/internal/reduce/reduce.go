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

// ExtremeEach replaces each of best that its value beats.
func ExtremeEach[T Float](best, values []T, mask []uint8, greatest bool) {
	best = best[:len(values)]
	for i := extremeEachFast(best, values, mask, greatest); i < len(values); i++ {
		if takes(values[i], mask, i) && Beats(values[i], best[i], greatest) {
			best[i] = values[i]
		}
	}
}
