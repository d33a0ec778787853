package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTrueRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 300 {
		flags, want := make([]uint8, n), []int32{-1}
		for i := range flags {
			if random.IntN(1+n%7) == 0 {
				flags[i], want = 1, append(want, int32(i))
			}
		}
		if got := TrueRows([]int32{-1}, flags); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v", flags, got)
		}
	}
}

func TestLocate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range []Shape{{1, 50, 50}, {3, 1, 7}, {2, 1024, 1}, {1289, 1291, 1290}, {1, 1<<31 - 1, 1}, {46337, 1, 46341}} {
		for dims := range shape.All() + 1 {
			var cells, want []int32
			for range 200 {
				cell, value := 0, 0
				for d, extent := range shape {
					at := []int{0, extent - 1, random.IntN(extent)}[random.IntN(3)]
					if cell = cell*extent + at; dims.Has(d) {
						value = value*extent + at
					}
				}
				cells, want = append(cells, int32(cell)), append(want, int32(value))
			}
			if got := Locate(nil, cells, shape, dims); !slices.Equal(got, want) {
				t.Fatalf("%v over %b: got %v, want %v", shape, dims, got, want)
			}
		}
	}
}
