package window

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ascent checks, as rows are counted, that the order key rises from each row of a
// partition to the next, as time does in a scan. The key then need not be placed at all.
type ascent struct {
	holds     bool
	column    int
	last      []int64 // by partition
	flattener vec.Flattener
}

func (s *store) newAscent() *ascent {
	readsKey := slices.ContainsFunc(s.node.Calls, func(call *plan.WindowCall) bool {
		return call.Frame.Start.Value != nil || call.Frame.End.Value != nil
	})
	if len(s.keys) != 1 || s.keys[0].Desc || readsKey {
		return new(ascent)
	}
	t := s.typeOf(s.keyCols[0])
	return &ascent{holds: t.Layout() == types.AsInt64 && t.Kind != types.Uint64, column: s.keyCols[0]}
}

// check takes the next tile, the partition of each of its rows, and how many partitions there are.
func (a *ascent) check(t *tile, ids []int32, partitions int) {
	if a.holds = a.holds && vec.CountTrue(t.Cols[a.column].Nulls) == 0; !a.holds {
		return
	}
	for len(a.last) < partitions {
		a.last = append(a.last, math.MinInt64)
	}
	key := a.flattener.Flatten(&vec.Batch{Shape: t.Shape, Mask: t.Mask, Cols: t.Cols[a.column : a.column+1]}).Cols[0]
	last := a.last
	for row, value := range vec.Values[int64](key) {
		if value <= last[ids[row]] {
			a.holds = false
			return
		}
		last[ids[row]] = value
	}
}
