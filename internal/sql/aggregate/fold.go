package aggregate

import (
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
	case Sum, Mean, SampleVariance, PopulationVariance, SampleDeviation, PopulationDeviation:
		arg := firstType(&call.AggCall)
		takes = arg.IsNumeric() && arg.Kind != types.Uint64
	case Least, Greatest, Earliest, Latest:
		arg := firstType(&call.AggCall)
		takes = arg.IsFloat() || arg.IsInteger() && arg.Kind != types.Int64 && arg.Kind != types.Uint64 || arg.Kind == types.Bool
	}
	if !takes {
		return Opaque
	}
	return reduction
}
