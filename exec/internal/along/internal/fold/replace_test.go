package fold

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestReplaceKeepsEachLaneSorted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := []float64{math.Inf(-1), -2, 0, 0.5, 3, 7, math.Inf(1)}
	for lanes := 1; lanes < 24; lanes++ {
		rows := 1 + lanes%5
		sorted := slices.Repeat([]float64{math.Inf(1)}, (rows+1)*lanes)
		want, leaving, entering := make([][]float64, lanes), make([]float64, lanes), make([]float64, lanes)
		for lane := range want {
			want[lane] = slices.Repeat([]float64{math.Inf(1)}, rows)
		}
		for range 30 {
			for lane, values := range want {
				row := random.IntN(rows)
				leaving[lane], entering[lane] = values[row], some[random.IntN(len(some))]
				values[row] = entering[lane]
				slices.Sort(values)
			}
			Replace(sorted, leaving, entering)
			for at, got := range sorted[:rows*lanes] {
				if got != want[at%lanes][at/lanes] {
					t.Fatalf("lane %d of %d has %v in row %d, and should be %v", at%lanes, lanes, got, at/lanes, want[at%lanes])
				}
			}
		}
	}
}
