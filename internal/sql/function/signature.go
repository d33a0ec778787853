package function

import (
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// The kinds, as signatures name them.
const (
	boolean   = types.Bool
	bigint    = types.Int64
	ubigint   = types.Uint64
	float     = types.Float32
	double    = types.Float64
	varchar   = types.String
	timestamp = types.Timestamp
	date      = types.Date
	duration  = types.Duration
	months    = types.Months
)

// def defines a strict function with one signature. Its times are brought to one calendar.
func def(result types.Kind, kernel plan.Kernel, params ...types.Kind) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		args, err := coerceAll(args, params)
		if err != nil {
			return nil, err
		}
		t := types.Of(result)
		if first := slices.IndexFunc(args, isInstant); first >= 0 {
			if err := shareCalendar(args); err != nil {
				return nil, err
			}
			if t.IsInstant() {
				t.Calendar = args[first].ResultType().Calendar
			}
		}
		return strict(name, t, kernel, args...), nil
	}
}

// marked notes something in each call that a builder makes.
func marked(mark func(*plan.Call) *plan.Call, build builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		e, err := build(name, args)
		if call, ok := e.(*plan.Call); ok && !slices.Contains(args, e) {
			mark(call)
		}
		return e, err
	}
}

// vectorized marks the calls of a builder whose kernel is a loop of package simd, which takes single values.
func vectorized(build builder) builder { return marked(withScalars, build) }

// total marks the calls of a builder whose kernel cannot fail.
func total(build builder) builder { return marked(neverFailing, build) }

// either uses the first builder that takes the arguments. A literal that one
// cannot read may suit the next, as with the text of an interval or of a date.
func either(builders ...builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		first := errMismatch
		for _, build := range builders {
			e, err := build(name, slices.Clone(args))
			if err == nil {
				return e, nil
			}
			if errors.Is(first, errMismatch) {
				first = err
			}
		}
		return nil, first
	}
}

// arity restricts a builder to n arguments.
func arity(n int, build builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		if len(args) != n {
			return nil, errMismatch
		}
		return build(name, args)
	}
}

// commuted lets a builder of two arguments take them in either order.
func commuted(build builder) builder {
	return either(build, func(name string, args []plan.Expr) (plan.Expr, error) {
		slices.Reverse(args)
		return build(name, args)
	})
}

// optional makes the last of n arguments optional, with a default.
func optional(n int, value types.Value, build builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		if len(args) == n-1 {
			args = append(args, &plan.Const{Value: value})
		}
		return build(name, args)
	}
}

// accepts reports whether an argument converts to a parameter's kind without being asked to.
func accepts(param types.Kind, arg plan.Expr) bool {
	t := arg.ResultType()
	switch {
	case t.Kind == param:
		return true
	case param == float || param == date || param == ubigint:
		return false // these only refine a wider signature
	case t.Kind == types.Null || literalOf(arg) == plan.TextLiteral:
		return true
	default:
		return param == double && t.IsNumeric() || param == bigint && t.IsInteger() || param == timestamp && t.IsInstant()
	}
}

func coerceAll(args []plan.Expr, params []types.Kind) ([]plan.Expr, error) {
	if !slices.EqualFunc(params, args, accepts) {
		return nil, errMismatch
	}
	coerced := make([]plan.Expr, len(args))
	for i, arg := range args {
		var err error
		if coerced[i], err = widen(arg, types.Of(params[i])); err != nil {
			return nil, err
		}
	}
	return coerced, nil
}

// constantText returns an argument that must be known before the query runs, such as a date part or a format.
func constantText(name, what string, e plan.Expr) (types.Value, error) {
	if !accepts(varchar, e) {
		return types.Value{}, errMismatch
	}
	if !isConstant(e) {
		return types.Value{}, fault.New(fault.ErrUnsupported, "the %s of %s must be a constant", what, name)
	}
	return eval.Constant(e)
}

func isConstant(e plan.Expr) bool   { return len(plan.ColumnsOf(e)) == 0 && !plan.IsVolatile(e) }
func isInstant(e plan.Expr) bool    { return e.ResultType().IsInstant() }
func kindOf(e plan.Expr) types.Kind { return e.ResultType().Kind }
func null(t types.Type) *plan.Const { return &plan.Const{Value: types.NullOf(t)} }
