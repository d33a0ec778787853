package function

import (
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sensed notes in each call of a builder what it does to a quantity.
func sensed(sense plan.Sense, build builder) builder {
	return marked(func(call *plan.Call) *plan.Call {
		call.Sense = sense
		return call
	}, build)
}

// rounding marks the calls of a builder whose result is close to its first argument.
func rounding(build builder) builder { return sensed(plan.Sense{Keeps: plan.KeepsQuantity}, build) }

// castSense is that of a cast between two types of number.
func castSense(from, to types.Type) (sense plan.Sense) {
	switch {
	case !from.IsNumeric() || !to.IsNumeric():
	case from.IsFloat() && to.Kind != double: // it may round
		sense.Keeps = plan.KeepsQuantity
	default:
		sense.Keeps = plan.KeepsValue
	}
	return sense
}

// periodOf returns the length of a date part's periods, or the zero value if they differ.
func periodOf(part string) types.Value {
	switch unit, _ := unitOf(part); {
	case part == "season":
		return types.Value{Type: types.Of(months), Int: 3}
	case unit.months > 0:
		return types.Value{Type: types.Of(months), Int: unit.months}
	default:
		return types.Value{Type: types.Of(duration), Int: unit.micros}
	}
}

// toDays marks a cast of a time to its date.
func toDays(call *plan.Call) *plan.Call {
	call.Sense.Period = types.Value{Type: types.Of(duration), Int: calendar.Day}
	return call
}

// toBuckets marks a call whose arguments begin with a width and a time.
func toBuckets(call *plan.Call) *plan.Call {
	if width, ok := call.Args[0].(*plan.Const); ok && !width.Value.Null {
		call.Sense = plan.Sense{Period: width.Value, Time: 1}
	}
	return call
}
