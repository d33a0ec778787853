package window

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// shortFrame is the most rows that cost less to keep in order than to count in a tree.
const shortFrame = 1024

// shortQuantile computes a quantile of floats over short frames, and reports whether the call is one.
func (s *span) shortQuantile(call *plan.WindowCall) bool {
	if aggregate.Of(&call.AggCall).Reduction != aggregate.Ranked || call.Distinct || !s.args[0].Type.IsFloat() || s.env.Off.Has(shortcut.FrameLoops) {
		return false
	}
	for row, lo := range s.lo {
		if s.hi[row]-lo > shortFrame {
			return false
		}
	}
	if quantile := aggregate.QuantileOf(&call.AggCall); s.args[0].Type.Kind == types.Float32 {
		slideSorted(s, vec.Values[float32](s.args[0]), quantile)
	} else {
		slideSorted(s, vec.Values[float64](s.args[0]), quantile)
	}
	return true
}

// slideSorted keeps the frame's values in order as it moves.
func slideSorted[T float32 | float64](s *span, values []T, quantile aggregate.Quantile) {
	sorted, results := make([]T, 0, shortFrame), vec.Values[T](&s.result)
	var lo, hi int32
	for row := 0; row < s.n && !s.cancelledAt(row); row++ {
		if s.lo[row] >= hi || s.stepsBack(row) {
			sorted, lo, hi = sorted[:0], s.lo[row], s.lo[row]
		}
		for ; lo < s.lo[row]; lo++ {
			if s.taken[lo] != 0 {
				at := countBelow(sorted, values[lo])
				sorted = append(sorted[:at], sorted[at+1:]...)
			}
		}
		for ; hi < s.hi[row]; hi++ {
			if s.taken[hi] != 0 {
				sorted = slices.Insert(sorted, countBelow(sorted, values[hi]), values[hi])
			}
		}
		if len(sorted) == 0 {
			s.result.Set(row, types.NullOf(s.result.Type))
			continue
		}
		rank, part := quantile.Rank(len(sorted))
		if results[row] = sorted[rank]; part > 0 {
			results[row] = T(quantile.Between(types.Value{Float: float64(sorted[rank])}, types.Value{Float: float64(sorted[rank+1])}, part).Float)
		}
	}
}

// countBelow is a binary search with no branch on the values, whose comparisons are a coin's toss.
func countBelow[T float32 | float64](sorted []T, value T) (n int) {
	for rest := len(sorted); rest > 0; rest /= 2 {
		n += (rest - rest/2) & -int(simd.Flag(sorted[n+rest/2] < value))
	}
	return n
}
