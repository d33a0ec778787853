package function

import (
	"cmp"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const sameName = "is not distinct from"

func (r registry) addComparisons() {
	for _, name := range []string{"=", "<>", "<", "<=", ">", ">=", sameName} {
		r.add(name, arity(2, func(name string, args []plan.Expr) (plan.Expr, error) { return compare(name, args[0], args[1]) }))
	}
	r.add("is distinct from", arity(2, func(_ string, args []plan.Expr) (plan.Expr, error) {
		same, err := compare(sameName, args[0], args[1])
		if err != nil {
			return nil, err
		}
		return not(same), nil
	}))
	r.add("not", arity(1, func(_ string, args []plan.Expr) (plan.Expr, error) {
		cond, err := Condition(args[0])
		if err != nil {
			return nil, err
		}
		return not(cond), nil
	}))
	r.add("is null", arity(1, func(_ string, args []plan.Expr) (plan.Expr, error) { return isNull(args[0]), nil }))
	r.add("is not null", arity(1, func(_ string, args []plan.Expr) (plan.Expr, error) { return isNotNull(args[0]), nil }))
}

func compare(name string, a, b plan.Expr) (plan.Expr, error) {
	a, b, err := align(a, b)
	switch {
	case err != nil:
		return nil, err
	case differInSign(a, b):
		return compareAcrossSigns(name, a, b), nil
	default:
		return comparison(name, a, b), nil
	}
}

// align converts two operands so that they compare as they are stored, unless differInSign.
func align(a, b plan.Expr) (_, _ plan.Expr, err error) {
	kind, err := comparisonKind(a, b)
	if err != nil {
		return nil, nil, err
	}
	pair := [2]plan.Expr{a, b}
	for i, e := range pair {
		switch {
		case kindOf(e) == months && kind == duration:
			pair[i] = foldConst(strict("to_duration", types.Of(duration), scaleInteger(daysInMonth*calendar.Day), e))
		case kindOf(e) == varchar && literalOf(e) == plan.NotLiteral:
			pair[i], err = widen(e, types.Type{Kind: kind, Calendar: pair[1-i].ResultType().Calendar})
		case kindOf(e) != ubigint || kind != bigint:
			pair[i], err = widen(e, types.Of(kind))
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if types.Of(kind).IsInstant() {
		return alignTimes(pair[0], pair[1])
	}
	return pair[0], pair[1], nil
}

func comparisonKind(a, b plan.Expr) (types.Kind, error) {
	written := []plan.Expr{a, b}
	if kindOf(a) > kindOf(b) {
		a, b = b, a
	}
	low, high := kindOf(a), kindOf(b)
	switch {
	case low == float && isNumberLiteral(b) && fitsFloat32(constValue(b).Float):
		return float, nil
	case high == months && (low == duration || low == varchar):
		if converted, err := Cast(a, types.Of(duration), false); err == nil {
			return kindOf(converted), nil
		}
		return duration, nil
	case low == varchar:
		return high, nil
	case high == varchar && types.Of(low).IsInteger() && low != ubigint:
		return bigint, nil
	case high == varchar && low != types.Null:
		return low, nil
	}
	kind, err := commonKind(written)
	if err != nil {
		return 0, fault.New(fault.ErrQuery, "cannot compare %s with %s; add a CAST", written[0].ResultType(), written[1].ResultType())
	}
	return kind, nil
}

func differInSign(a, b plan.Expr) bool {
	return kindOf(a) == ubigint && isSigned(kindOf(b)) || isSigned(kindOf(a)) && kindOf(b) == ubigint
}

// compareAcrossSigns compares a UBIGINT with a signed integer, though no 64 bits hold both.
func compareAcrossSigns(name string, a, b plan.Expr) plan.Expr {
	unsigned, signed, direction := a, b, int64(1)
	if kindOf(b) == ubigint {
		unsigned, signed, direction = b, a, -1
	}
	zero := &plan.Const{Value: types.IntValue(0)}
	if name == "=" || name == sameName {
		// One equality, so that a join can use it. What only one side can hold becomes -1 there, and -2 on the other.
		return comparison(name, sharedRange("unsigned", -1, unsigned), sharedRange("signed", -2, signed))
	}
	order := total2(func(u, s int64) int64 {
		if u < 0 {
			return direction
		}
		return direction * int64(cmp.Compare(u, s))
	})
	if direction < 0 {
		return comparison(name, strict("reverse_order", types.Of(bigint), order, unsigned, signed), zero)
	}
	return comparison(name, strict("order", types.Of(bigint), order, unsigned, signed), zero)
}

// Sides returns the operands of an inequality, in one type. Beside a signed integer,
// a UBIGINT is cast to BIGINT, which fails for the values that have no place there.
func Sides(inequality *plan.Call) (a, b plan.Expr, err error) {
	order, ok := inequality.Args[0].(*plan.Call)
	if !ok || order.Name != "order" && order.Name != "reverse_order" {
		return inequality.Args[0], inequality.Args[1], nil
	}
	a, err = Cast(order.Args[0], types.Of(bigint), false)
	if order.Name == "reverse_order" {
		return order.Args[1], a, err
	}
	return a, order.Args[1], err
}

// sharedRange returns an integer as a BIGINT, or a mark if its highest bit is set.
func sharedRange(name string, mark int64, e plan.Expr) plan.Expr {
	marked := total1(func(n int64) int64 {
		if n < 0 {
			return mark
		}
		return n
	})
	return foldConst(strict(name, types.Of(bigint), marked, e))
}

// comparison compares operands that are aligned.
func comparison(name string, a, b plan.Expr) plan.Expr {
	relation, left := simd.Equal, 0
	switch name {
	case "<>":
		relation = simd.NotEqual
	case "<", ">":
		relation = simd.Less
	case "<=", ">=":
		relation = simd.LessOrEqual
	}
	if name[0] == '>' {
		left = 1
	}
	holds := relater(types.Of(max(kindOf(a), kindOf(b))))
	call := withScalars(strict(name, types.Of(boolean), func(out *vec.Vector, args []*vec.Vector) error {
		if holds(relation, out.Bytes(), args[left], args[1-left]) {
			holds(simd.Unordered, out.MakeNulls(), args[0], args[1])
		} else if !args[0].Type.IsFloat() {
			inheritNulls(out, args)
		}
		if name == sameName && out.Nulls != nil {
			equateNulls(out, args[0], args[1])
		}
		return nil
	}, a, b))
	call.Strict, call.Total = name != sameName, true
	return call
}

// equateNulls decides the rows that "=" left NULL.
func equateNulls(out, a, b *vec.Vector) {
	for i, flag := range out.Nulls {
		if flag != 0 {
			out.Bytes()[i] = simd.Flag(a.IsNull(min(i, a.Len()-1)) && b.IsNull(min(i, b.Len()-1)))
		}
	}
	out.Nulls = nil
}

// relate is simd.Compare on vectors.
type relate func(relation simd.Relation, dst []uint8, a, b *vec.Vector) (sawNaN bool)

func relater(t types.Type) relate {
	switch {
	case t.Kind == ubigint:
		return onVectors(simd.CompareOrdered[uint64])
	case t.Kind == boolean:
		return onVectors(simd.CompareOrdered[uint8])
	case t.Kind == float:
		return onVectors(simd.Compare[float32])
	case t.Kind == double:
		return onVectors(simd.Compare[float64])
	case t.Layout() == types.AsString:
		return onVectors(simd.CompareOrdered[string])
	default:
		return onVectors(simd.Compare[int64])
	}
}

func onVectors[T vec.Element](f func(simd.Relation, []uint8, []T, []T) bool) relate {
	return func(relation simd.Relation, dst []uint8, a, b *vec.Vector) bool {
		return f(relation, dst, vec.Values[T](a), vec.Values[T](b))
	}
}

func not(cond plan.Expr) plan.Expr {
	return neverFailing(strict("not", types.Of(boolean), func(out *vec.Vector, args []*vec.Vector) error {
		invert(out.Bytes(), args[0].Bytes())
		inheritNulls(out, args)
		return nil
	}, cond))
}

func invert(dst, flags []uint8) { simd.Combine(simd.Xor, dst, flags, []uint8{1}) }

func isNull(e plan.Expr) plan.Expr    { return nullTest("is null", simd.Unordered, e) }
func isNotNull(e plan.Expr) plan.Expr { return nullTest("is not null", simd.Equal, e) }

// nullTest takes the relation that a float has with itself when the test holds.
func nullTest(name string, relation simd.Relation, e plan.Expr) plan.Expr {
	holds := relater(e.ResultType())
	return neverFailing(lenient(name, types.Of(boolean), func(out *vec.Vector, args []*vec.Vector) error {
		if args[0].Type.IsFloat() {
			holds(relation, out.Bytes(), args[0], args[0])
			return nil
		}
		clear(out.Bytes()[copy(out.Bytes(), args[0].Nulls):])
		if relation == simd.Equal {
			invert(out.Bytes(), out.Bytes())
		}
		return nil
	}, e))
}
