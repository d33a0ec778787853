package aggregate

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Accumulator holds one call's state for every group. Groups are numbered from 0.
//
// Export and Finish may run on several goroutines, for different groups.
// So may Merge, if the call is Bounded.
type Accumulator interface {
	// Grow adds groups that have no rows, until there are n.
	Grow(n int)
	// Reset removes all groups, and keeps the memory for their states.
	Reset()
	// Update adds rows to their groups.
	Update(rows *Rows)
	// StateTypes returns the types of the vectors that Export fills and Merge takes.
	StateTypes() []types.Type
	// Export makes states hold those of some groups, until the groups next change.
	Export(states []*vec.Vector, groups []int32)
	// Merge adds state i to groups[i]. Its rows keep their positions in the input
	// if from is KeepOrder; otherwise they move, in their order, to from+i.
	Merge(states []*vec.Vector, groups []int32, from int64)
	// Finish makes out the results of some groups, which can be updated further.
	Finish(out *vec.Vector, groups []int32) error
	// Bytes estimates the memory held.
	Bytes() int64
}

// KeepOrder tells Merge that the states are from other parts of the same input.
const KeepOrder = -1

func extremes(greatest bool) starter {
	return func(call *plan.AggCall) Accumulator {
		return forType(call.Column.Type).extreme(call.Column.Type, greatest)
	}
}

func argExtremes(greatest bool) starter {
	return func(call *plan.AggCall) Accumulator {
		by := call.Args[1].ResultType()
		return forType(by).argExtreme(firstType(call), by, greatest)
	}
}

func quantiles(call *plan.AggCall) Accumulator {
	return forType(firstType(call)).quantile(QuantileOf(call))
}
func modes(call *plan.AggCall) Accumulator { return forType(firstType(call)).mode(firstType(call)) }

// family makes the accumulators that compare values of one Go type.
type family interface {
	extreme(t types.Type, greatest bool) Accumulator
	argExtreme(value, by types.Type, greatest bool) Accumulator
	quantile(of Quantile) Accumulator
	mode(t types.Type) Accumulator
}

type (
	familyOf[T vec.Element]            struct{}
	floatFamilyOf[T float32 | float64] struct{ familyOf[T] }
	integerFamily                      struct{ familyOf[int64] }
	flagFamily                         struct{ familyOf[uint8] }
)

func forType(t types.Type) family {
	switch layout := t.Layout(); {
	case t.Kind == types.Uint64:
		return familyOf[uint64]{}
	case layout == types.AsInt64:
		return integerFamily{}
	case layout == types.AsFloat32:
		return floatFamilyOf[float32]{}
	case layout == types.AsFloat64:
		return floatFamilyOf[float64]{}
	case layout == types.AsByte:
		return flagFamily{}
	default:
		return familyOf[string]{}
	}
}
