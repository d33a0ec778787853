package grid

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNthAndBetweenAgreeWithEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []Edges{{Len: 5, Step: 2}, {Len: 4, Starts: []int{0, 3}}, {Len: 6, Step: 1}}
	cells := Whole([]int{5, 4, 6})
	for range 200 {
		flags, rarity := make([]uint8, 5*4*6), 1+random.IntN(12)
		for i := range flags {
			if i == 7 || random.IntN(rarity) == 0 {
				flags[i] = 1
			}
		}
		chunks, all := FromFlags(flags, []int{0, 1, 2}, []int{5, 4, 6}).Chunks(edges)
		var listed [][]int
		for chunk := range chunks.Each(all) {
			if got := chunks.Nth(all, int64(len(listed))); !slices.Equal(got, chunk) {
				t.Fatalf("chunk %d is %v, not %v", len(listed), chunk, got)
			}
			listed = append(listed, slices.Clone(chunk))
		}
		lo := random.IntN(len(listed))
		first, last := listed[lo], listed[lo+random.IntN(len(listed)-lo)]
		run := Between(edges, first, last)
		for cell := range Everything.Each(cells) {
			chunk, block := make([]int, 3), make([]Range, 3)
			for d, at := range cell {
				chunk[d], block[d] = edges[d].Find(at), Range{at, at + 1}
			}
			if want := slices.Compare(first, chunk) <= 0 && slices.Compare(chunk, last) <= 0; want != (run.Count(block) == 1) {
				t.Fatalf("from %v to %v, cell %v should be selected: %v", first, last, cell, want)
			}
		}
	}
}
