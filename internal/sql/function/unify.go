package function

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Unify converts expressions to one type that suits them all.
func Unify(exprs ...plan.Expr) ([]plan.Expr, error) {
	kind, err := commonKind(exprs)
	if err != nil {
		return nil, err
	}
	unified := make([]plan.Expr, len(exprs))
	for i, e := range exprs {
		if unified[i], err = convert(e, types.Of(kind)); err != nil {
			return nil, err
		}
	}
	if first := slices.IndexFunc(unified, isInstant); first >= 0 {
		err = shareCalendar(unified)
	}
	return unified, err
}

// Condition converts an expression to a BOOLEAN, as WHERE does.
func Condition(e plan.Expr) (plan.Expr, error) {
	if t := e.ResultType(); t.Kind > varchar {
		return nil, fault.New(fault.ErrQuery, "a condition must be a BOOLEAN, not %s", t)
	}
	return convert(e, types.Of(boolean))
}

// commonKind lets the typed expressions decide, and widens their kind only for a literal that it cannot hold.
func commonKind(exprs []plan.Expr) (types.Kind, error) {
	kind, sawText := types.Null, false
	for _, literals := range []bool{false, true} {
		for _, e := range exprs {
			if literalOf(e) == plan.TextLiteral {
				sawText = true
				continue
			}
			if isNumberLiteral(e) != literals || literals && holdsLiteral(kind, e) {
				continue
			}
			merged, ok := mergeKinds(kind, kindOf(e))
			if !ok {
				return 0, fault.New(fault.ErrQuery, "%s and %s have no common type; add a CAST", types.Of(kind), e.ResultType())
			}
			kind = merged
		}
	}
	if kind == types.Null && sawText {
		return varchar, nil
	}
	return kind, nil
}

func holdsLiteral(kind types.Kind, literal plan.Expr) bool {
	switch value := constValue(literal); {
	case kind == float:
		return literalOf(literal) != plan.ExponentLiteral && fitsFloat32(value.Float)
	case types.Of(kind).IsInteger() && value.Type.IsInteger():
		low, high := integerRange(value.Type.Kind, kind)
		return low <= value.Int && value.Int <= high
	default:
		return false
	}
}

func fitsFloat32(f float64) bool { return math.IsInf(f, 0) || !math.IsInf(float64(float32(f)), 0) }

func mergeKinds(a, b types.Kind) (types.Kind, bool) {
	a, b = min(a, b), max(a, b)
	switch {
	case a == b || a == types.Null:
		return b, true
	case a == timestamp && b == date:
		return timestamp, true
	case b > double:
		return 0, false
	case isSigned(a) && isUnsigned(b):
		// The next wider signed kind holds an unsigned one.
		return min(max(a, b-types.Uint8+types.Int16), bigint), true
	default:
		return b, true
	}
}

func isSigned(kind types.Kind) bool   { return types.Int8 <= kind && kind <= bigint }
func isUnsigned(kind types.Kind) bool { return types.Uint8 <= kind && kind <= ubigint }

// integerRange returns the stored values of one integer kind that another can hold.
// A UBIGINT above 2^63 is stored as a negative number.
func integerRange(from, to types.Kind) (low, high int64) {
	switch {
	case from == to:
		return math.MinInt64, math.MaxInt64
	case to == ubigint:
		return 0, math.MaxInt64
	case isUnsigned(to):
		return 0, 1<<(8<<(to-types.Uint8)) - 1
	}
	high = 1<<(8<<(to-types.Int8)-1) - 1
	if from == ubigint {
		return 0, high
	}
	return -high - 1, high
}

// storedAlike reports whether every value of one kind is already stored as that value of another.
func storedAlike(from, to types.Kind) bool {
	switch {
	case from == to:
		return true
	case types.Of(from).IsInteger() && types.Of(to).IsInteger():
		merged, _ := mergeKinds(from, to)
		return merged == to && from != ubigint
	default:
		return from == date && to == timestamp
	}
}

// widen is convert for a kernel, which needs no cast between kinds that are stored alike.
func widen(e plan.Expr, to types.Type) (plan.Expr, error) {
	if storedAlike(kindOf(e), to.Kind) {
		return e, nil
	}
	return convert(e, to)
}

// convert is Cast where the user wrote none: the result has exactly the kind asked for.
func convert(e plan.Expr, to types.Type) (plan.Expr, error) {
	if kindOf(e) == to.Kind {
		return e, nil
	}
	converted, err := Cast(e, to, false)
	if err == nil && kindOf(converted) != to.Kind {
		return nil, fault.New(fault.ErrQuery, "%s is in months, which have no fixed length", quote(constValue(e)))
	}
	return converted, err
}
