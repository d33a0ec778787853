package aggregate

import (
	"strings"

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

// New returns an accumulator with no groups. The call's Distinct and Filter are the caller's to apply.
func New(call *plan.AggCall) Accumulator {
	name, result := call.Name, call.Column.Type
	if name == "count" {
		return newCounter()
	}
	arg := call.Args[0].ResultType()
	switch name {
	case "sum", "avg", "count_if":
		return newSum(name, arg, result)
	case "product":
		return newProduct()
	case "var_samp", "var_pop", "stddev_samp", "stddev_pop":
		return newMoments(strings.HasSuffix(name, "samp"), strings.HasPrefix(name, "stddev"))
	case "min", "bool_and":
		return forType(result).extreme(result, false)
	case "max", "bool_or":
		return forType(result).extreme(result, true)
	case "arg_min", "arg_max":
		by := call.Args[1].ResultType()
		return forType(by).argExtreme(arg, by, name == "arg_max")
	case "first", "last", "any_value":
		return newEnd(arg, name == "last", name == "any_value")
	case "median", "quantile_cont", "quantile_disc":
		return forType(arg).quantile(QuantileOf(call))
	case "mode":
		return forType(arg).mode(arg)
	case "string_agg":
		return newConcatenation(call.Params[0].Text)
	default:
		return newComoments(name, result)
	}
}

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
		return familyOf[uint8]{}
	default:
		return familyOf[string]{}
	}
}

// Weighable reports whether a call can take a value that is repeated along some
// dimensions of a tile once, with the number of repeats as its weight.
func Weighable(call *plan.AggCall) bool {
	return call.Distinct || Bounded(call) || call.Name == "mode"
}

// Bounded reports whether the size of a group's state is independent of its number of rows.
func Bounded(call *plan.AggCall) bool {
	switch call.Name {
	case "median", "quantile_cont", "quantile_disc", "mode", "string_agg":
		return false
	default:
		return !Deduplicates(call)
	}
}

// Ordered reports whether a call's result depends on the positions of its rows.
func Ordered(call *plan.AggCall) bool {
	switch call.Name {
	case "first", "last", "any_value", "arg_min", "arg_max", "mode", "string_agg":
		return true
	default:
		return false
	}
}

// Deduplicates reports whether a call has a DISTINCT that can change its result.
func Deduplicates(call *plan.AggCall) bool {
	switch call.Name {
	case "min", "max", "bool_and", "bool_or", "first", "any_value", "arg_min", "arg_max":
		return false
	default:
		return call.Distinct
	}
}
