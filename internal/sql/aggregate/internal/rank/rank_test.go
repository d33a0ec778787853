package rank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectAgreesWithSorting(t *testing.T) {
	t.Run("float32", testSelect[float32])
	t.Run("float64", testSelect[float64])
}

func testSelect[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for name, value := range map[string]func() float64{
		"normal":   r.NormFloat64,
		"rain":     func() float64 { return math.Pow(max(r.NormFloat64(), 0), 4) },
		"few":      func() float64 { return float64(r.IntN(3) - 1) },
		"any size": func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(250)-125) },
		"extremes": func() float64 {
			return []float64{math.Inf(1), math.Inf(-1), math.MaxFloat32, -math.MaxFloat32, 1e-45, 0}[r.IntN(6)]
		},
	} {
		for _, rows := range []int{1, 2, 3, 31, 400} {
			c := Columns[T]{Values: make([]T, rows*(Lanes+3)), Rows: rows, Stride: Lanes + 3}
			for i := range c.Values {
				if c.Values[i] = T(value()); r.IntN(Lanes) < i%c.Stride {
					c.Values[i] = T(math.NaN())
				}
			}
			checkTwins(t, c)
			for _, fraction := range []float64{0, 0.1, 0.5, 0.9, 1} {
				rankOf := func(n int) int { return int(float64(n-1) * fraction) }
				for lane, got := range c.Select(rankOf) {
					sorted := c.sorted(lane)
					if got.Count != len(sorted) {
						t.Fatalf("%s: counted %d of %d", name, got.Count, len(sorted))
					}
					if at := rankOf(len(sorted)); len(sorted) > 0 && (got.Value != sorted[at] || at+1 < len(sorted) && got.Next != sorted[at+1]) {
						t.Fatalf("%s: rank %d of %v is %+v", name, at, sorted, got)
					}
				}
			}
		}
	}
}

func (c Columns[T]) sorted(lane int) (values []T) {
	for row := range c.Rows {
		if value := c.Values[row*c.Stride+lane]; !math.IsNaN(float64(value)) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func checkTwins[T Float](t *testing.T, c Columns[T]) {
	var got, want tallies[T]
	for lane := range Lanes {
		got[pivots][lane] = T(lane-Lanes/2) / 4
		want[pivots][lane], want[below][lane], want[above][lane] = got[pivots][lane], T(math.Inf(-1)), T(math.Inf(1))
	}
	c.split(&got)
	c.splitPortable(&want)
	if got != want {
		t.Errorf("the kernel gave %v, and its twin %v", got, want)
	}
}
