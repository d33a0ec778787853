package pages

import (
	"slices"
	"testing"
)

func TestMakeGivesZeros(t *testing.T) {
	for _, n := range []int{0, 1, 1<<17 - 1, 1 << 17, 1 << 18, 1<<19 + 3} {
		values := Make[float64](n)
		if len(values) != n || cap(values) != n || slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			t.Errorf("Make(%d) has length %d and capacity %d, or is not zeros", n, len(values), cap(values))
		}
	}
}
