package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func TestTailsThatAreMergedAgreeWithSorting(t *testing.T) {
	random, group := rand.New(rand.NewPCG(5, 6)), []int32{0}
	for name, value := range map[string]func(i int) float64{
		"normal":   func(int) float64 { return random.NormFloat64() },
		"rising":   func(i int) float64 { return float64(i) },
		"falling":  func(i int) float64 { return float64(-i) },
		"rain":     func(int) float64 { return max(random.NormFloat64()-1.5, 0) },
		"extremes": func(i int) float64 { return []float64{math.Inf(1), math.Inf(-1), math.NaN()}[min(i%200, 1+i%2)] },
	} {
		for _, share := range []float64{0, 0.01, 0.1, 0.9, 0.99, 1} {
			call, err := Bind("quantile_disc", []plan.Expr{&plan.Column{Type: floats().Type}, fraction(share)})
			if err != nil {
				t.Fatal(err)
			}
			call.MostRows = 3000
			total, states := New(call), vec.Vectors(len(StateTypes(call)))
			total.Grow(1)
			var all []float64
			for _, n := range []int{1, 1500, 20, 1 + random.IntN(1400)} {
				part, values := New(call), make([]float64, n)
				for i := range values {
					values[i] = value(len(all) + i)
				}
				all = append(all, values...)
				part.Grow(1)
				part.Update(&Rows{Args: []*vec.Vector{floats(values...)}, Groups: group, Run: n})
				part.Export(states, group)
				total.Merge(states, group, KeepOrder)
			}
			all = slices.Sorted(slices.Values(slices.DeleteFunc(all, math.IsNaN)))
			want := all[max(int(math.Ceil(share*float64(len(all))-1e-9))-1, 0)]
			var out vec.Vector
			if err := total.Finish(&out, group); err != nil || out.Value(0).Float != want {
				t.Errorf("%s at %v: got %v and %v, want %v", name, share, out.Value(0), err, want)
			}
		}
	}
}
