package function

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// MayFail reports whether e could be an error on some row. It says so of any call that it does not know.
func MayFail(e plan.Expr) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && !neverFails(call)
	})
}

func neverFails(call *plan.Call) bool {
	switch call.Name {
	case "=", "<>", "<", "<=", ">", ">=", sameName, "not", "is null", "is not null", "in", "in_ranges",
		"%", "&", "|", "sign", "floor", "ceil", "power", "exp", "atan", "atan2", "hypot", "radians", "degrees", "isinf", "isfinite",
		"haversine", "cosines", "great_circle_arc", "random", "greatest", "least", "length", "upper", "lower", "contains", "starts_with",
		"year", "quarter", "season", "month", "day", "hour", "minute", "second", "epoch":
		return true
	case "+", "-", "*", "/", "abs":
		return call.Type.IsFloat()
	case castName:
		from, to := call.Args[0].ResultType(), call.Type
		return from.IsInstant() && to.IsInstant() || from.IsNumeric() && to.Kind == types.Float64 ||
			from.IsInteger() && (to.Kind == float || to.Kind == bigint && from.Kind != ubigint)
	default:
		return false
	}
}
