package fold

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for layers := range 300 {
		words, want := make([]uint64, layers*StripLanes), make([][]uint64, StripLanes)
		for i := range words {
			words[i] = math.Float64bits(1 + float64(random.IntN(1+i%StripLanes*40)))
			want[i%StripLanes] = append(want[i%StripLanes], words[i])
		}
		for _, lane := range want {
			slices.Sort(lane)
		}
		Sort(words)
		for i, got := range words {
			if got != want[i%StripLanes][i/StripLanes] {
				t.Fatalf("lane %d of %d layers is wrong at %d", i%StripLanes, layers, i/StripLanes)
			}
		}
	}
}
