package aggregate

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// FoldOf returns the reduction by which a window's call can combine the layers of its frames as DOUBLEs, or Opaque.
func FoldOf(call *plan.WindowCall) Reduction {
	reduction := Opaque
	switch {
	case call.Aggregate && !call.Distinct:
		reduction = Of(&call.AggCall).Reduction
	case call.IgnoreNulls && call.Name == "first_value":
		reduction = Earliest
	case call.IgnoreNulls && call.Name == "last_value":
		reduction = Latest
	}
	takes := false
	switch reduction {
	case Count:
		takes = true
	case Sum, Mean, SampleVariance, PopulationVariance, SampleDeviation, PopulationDeviation, Paired:
		takes = !slices.ContainsFunc(call.Args, func(arg plan.Expr) bool {
			return !arg.ResultType().IsNumeric() || arg.ResultType().Kind == types.Uint64
		})
	case Least, Greatest, Earliest, Latest:
		arg := firstType(&call.AggCall)
		takes = arg.IsFloat() || arg.IsInteger() && arg.Kind != types.Int64 && arg.Kind != types.Uint64 || arg.Kind == types.Bool
	}
	if !takes {
		return Opaque
	}
	return reduction
}

// OfPairs sets the results of a Paired call, given counts, the means of y and x, and the sums yy, xx and xy of products of distances from those.
func OfPairs(call *plan.AggCall, results []float64, of [6][]float64) {
	formula := New(call).(*moments).formula
	for i, n := range of[0] {
		s := scatter{n, of[1][i], of[2][i], of[3][i], of[4][i], of[5][i]}
		results[i] = given(n > 0 && !isNaN(s.yy+s.xx), formula(s))
	}
}
