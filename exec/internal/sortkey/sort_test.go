package sortkey

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func kinds() []types.Kind {
	return []types.Kind{types.Int64, types.Uint64, types.Float32, types.Float64, types.Bool, types.String}
}

func randomColumn(random *rand.Rand, kind types.Kind, n int) []*vec.Vector {
	col := vec.New(types.Of(kind), n)
	for i := range n {
		col.Set(i, sinktest.RandomValue(random, col.Type, 1<<20))
	}
	return []*vec.Vector{col}
}

func TestSortIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	var sorter Sorter
	for _, kind := range kinds() {
		for _, n := range []int{0, 1, insertionRows + 1, 1000, checkRows + 99} {
			keys, cols := []plan.SortKey{{Desc: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}}, randomColumn(random, kind, n)
			rows := Count(nil, n)
			if err := sorter.Sort(t.Context(), keys, cols, rows, n); err != nil {
				t.Fatal(err)
			}
			inOrder := slices.IsSortedFunc(rows, func(i, j int32) int {
				return cmp.Or(sinktest.CompareValues(keys[0], cols[0].Value(int(i)), cols[0].Value(int(j))), int(i-j))
			})
			if slices.Sort(rows); !inOrder || !slices.Equal(rows, Count(nil, n)) {
				t.Errorf("%d values of %s are out of order, or some are lost", n, cols[0].Type)
			}
		}
	}
}

func TestSortStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cols := randomColumn(rand.New(rand.NewPCG(2, 3)), types.Float64, checkRows)
	if err := new(Sorter).Sort(ctx, []plan.SortKey{{}}, cols, Count(nil, checkRows), checkRows); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSort(b *testing.B) {
	const n = 1 << 18
	for _, kind := range kinds() {
		b.Run(types.Of(kind).String(), func(b *testing.B) {
			keys, cols, rows := []plan.SortKey{{}}, randomColumn(rand.New(rand.NewPCG(3, 3)), kind, n), Count(nil, n)
			var sorter Sorter
			b.SetBytes(cols[0].Footprint())
			b.ReportAllocs()
			for b.Loop() {
				if err := sorter.Sort(b.Context(), keys, cols, Count(rows, n), n); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
