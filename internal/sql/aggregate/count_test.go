package aggregate

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTallyOfFewGroupsAndOfMany(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, groups := range []int{1, 7, fewGroups, fewGroups + 1} {
		for extra := range 10 {
			rows, got := make([]int32, 8*fewGroups-1+extra), slices.Repeat([]int64{3}, groups)
			want := slices.Clone(got)
			for i := range rows {
				rows[i] = random.Int32N(int32(groups))
				want[rows[i]]++
			}
			if tally(got, rows); !slices.Equal(got, want) {
				t.Fatalf("%d rows in %d groups: got %v, want %v", len(rows), groups, got, want)
			}
		}
	}
}
