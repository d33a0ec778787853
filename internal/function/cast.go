package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/calendar"
	"github.com/ravelsql/ravel/internal/eval"
	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/simd"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

const castName = "cast"

// Cast converts e to a type; with try, a value that does not convert becomes NULL.
// A time keeps its calendar unless the type names one other than SQL's, and an
// interval in months stays in months.
func Cast(e plan.Expr, to types.Type, try bool) (plan.Expr, error) {
	from := e.ResultType()
	if from.IsInstant() && to.IsInstant() {
		return castTime(e, to)
	}
	if literalOf(e) == plan.TextLiteral {
		return castTextLiteral(constValue(e).Text, to, try)
	}
	if constant, ok := e.(*plan.Const); ok && constant.Value.Null {
		return null(to), nil
	}
	if literalOf(e) == plan.DecimalLiteral && to.IsInteger() {
		// Decimals round half away from zero, and floats half to even.
		e = &plan.Const{Value: types.FloatValue(math.Round(constValue(e).Float))}
	}
	if from == to || from.Kind == months && to.Kind == duration {
		if literalOf(e) != plan.NotLiteral {
			return &plan.Const{Value: constValue(e)}, nil
		}
		return e, nil
	}
	call := castCall(e, to, try)
	if call == nil {
		return nil, fault.New(fault.ErrQuery, "cannot cast %s to %s", from, to)
	}
	return foldConst(call), nil
}

// foldConst computes a call of one argument now, if that is a constant.
func foldConst(call *plan.Call) plan.Expr {
	if constant, ok := call.Args[0].(*plan.Const); ok {
		out := vec.New(call.Type, 1)
		if call.Kernel(out, []*vec.Vector{vec.Constant(constant.Value)}) == nil {
			return &plan.Const{Value: out.Value(0)}
		}
	}
	return call
}

func castTime(e plan.Expr, to types.Type) (_ plan.Expr, err error) {
	switch from := e.ResultType().Calendar; {
	case to.Calendar == calendar.Proleptic || to.Calendar == from:
		to.Calendar = from
	case isLoose(e):
		e, err = anchor(e, to.Calendar)
	default:
		e = relabel(e, to.Calendar)
	}
	switch {
	case err != nil || kindOf(e) == to.Kind:
		return e, err
	case literalOf(e) == plan.TimeLiteral:
		return &plan.Const{Value: types.Value{Type: to, Int: midnight(constValue(e).Int)}, Literal: plan.TimeLiteral}, nil
	case to.Kind == date:
		return strict(castName, to, total1(midnight), e), nil
	default:
		return foldConst(strict(castName, to, view, e)), nil
	}
}

func castTextLiteral(text string, to types.Type, try bool) (plan.Expr, error) {
	constant := &plan.Const{Value: types.TextValue(text)}
	if to.IsInstant() && to.Calendar == calendar.Proleptic && !try {
		if literal, ok := timeLiteral(text, to.Kind); ok {
			return literal, nil
		}
	}
	if to.Kind == duration {
		if span, ok := parseInterval(text); ok && span.months != 0 && span.micros == 0 {
			return span.parts()[0], nil
		}
	}
	e, err := Cast(constant, to, try)
	if _, failed := e.(*plan.Call); failed {
		_, err = eval.Constant(e)
		return nil, fault.New(fault.ErrQuery, "%s", err.Error())
	}
	return e, err
}

// castCall returns nil if there is no such cast.
func castCall(e plan.Expr, to types.Type, try bool) *plan.Call {
	from, name := e.ResultType(), castName
	if try {
		name = "try_cast"
	}
	var kernel plan.Kernel
	switch {
	case from.Kind == types.Null:
		kernel = allNull
	case storedAlike(from.Kind, to.Kind) || from.Layout() == types.AsString && to.Layout() == types.AsString:
		kernel = view
	case to.Kind == varchar:
		kernel = castToText
	case from.Kind == varchar:
		kernel = textParser(to, try)
	case from.Kind <= double && to.Kind <= double && to.Kind != types.Null:
		kernel = numberCast(from.Kind, to.Kind, try)
	}
	if kernel == nil {
		return nil
	}
	return strict(name, to, kernel, e)
}

func allNull(out *vec.Vector, _ []*vec.Vector) error {
	simd.Combine(simd.Or, out.MakeNulls(), out.Nulls, []uint8{1})
	sealNulls(out)
	return nil
}

// view gives values another type without copying them.
func view(out *vec.Vector, args []*vec.Vector) error {
	t := out.Type
	out.View(args[0], 0, args[0].Len())
	out.Type = t
	return nil
}

// converter lifts a conversion that can fail.
func converter[A, R vec.Element](try bool, f func(A) (R, error)) plan.Kernel {
	if !try {
		return lift1(f)
	}
	return lift1(func(a A) (R, error) {
		r, err := f(a)
		if err != nil {
			return r, errNull
		}
		return r, nil
	})
}

type number interface {
	int64 | uint64 | float32 | float64 | uint8
}

func numberCast(from, to types.Kind, try bool) plan.Kernel {
	switch {
	case from == float && to == double:
		return func(out *vec.Vector, args []*vec.Vector) error {
			simd.Widen(vec.Values[float64](out), vec.Values[float32](args[0]))
			return nil
		}
	case from == double && to == float:
		return narrowFloats(try)
	case from == float && to != boolean:
		return floatToInteger[float32](to, try)
	case from == double && to != boolean:
		return floatToInteger[float64](to, try)
	case from == float:
		return safeCast[float32](to)
	case from == double:
		return safeCast[float64](to)
	case from == boolean:
		return safeCast[uint8](to)
	case types.Of(to).IsInteger():
		return narrowIntegers(from, to, try)
	case from == ubigint:
		return safeCast[uint64](to)
	default:
		return safeCast[int64](to)
	}
}

// safeCast returns a cast that cannot fail.
func safeCast[From number](to types.Kind) plan.Kernel {
	switch to {
	case boolean:
		return total1(func(x From) uint8 { return simd.Flag(x != 0) })
	case float:
		return convertAll[From, float32]
	case double:
		return convertAll[From, float64]
	default:
		return convertAll[From, int64]
	}
}

func convertAll[From, To number](out *vec.Vector, args []*vec.Vector) error {
	dst := vec.Values[To](out)
	for i, x := range vec.Values[From](args[0]) {
		dst[i] = To(x)
	}
	inheritNulls(out, args)
	return nil
}

func narrowFloats(try bool) plan.Kernel {
	exact := converter(try, func(x float64) (float32, error) { return orOverflow(float32(x), fitsFloat32(x)) })
	return func(out *vec.Vector, args []*vec.Vector) error {
		if simd.Narrow(vec.Values[float32](out), vec.Values[float64](args[0])) {
			return exact(out, args)
		}
		return nil
	}
}

func narrowIntegers(from, to types.Kind, try bool) plan.Kernel {
	low, high := integerRange(from, to)
	return hopefully(func(out *vec.Vector, args []*vec.Vector) bool {
		dst := vec.Values[int64](out)
		for i, x := range vec.Values[int64](args[0]) {
			if dst[i] = x; x < low || x > high {
				return false
			}
		}
		return true
	}, converter(try, func(x int64) (int64, error) { return orOverflow(x, low <= x && x <= high) }))
}

func floatToInteger[T simd.Float](to types.Kind, try bool) plan.Kernel {
	low, high := integerRange(bigint, to)
	least, beyond := float64(low), float64(high)+1
	return hopefully(func(out *vec.Vector, args []*vec.Vector) bool {
		dst := vec.Values[int64](out)
		for i, x := range vec.Values[T](args[0]) {
			whole := math.RoundToEven(float64(x))
			if dst[i] = int64(whole); whole < least || whole >= beyond {
				return false
			}
		}
		return true
	}, converter(try, func(x T) (int64, error) { return wholeToInteger(math.RoundToEven(float64(x)), to) }))
}

// wholeToInteger converts a float that has no fraction.
func wholeToInteger(whole float64, to types.Kind) (int64, error) {
	if to == ubigint {
		return orOverflow(int64(uint64(whole)), 0 <= whole && whole < 1<<64)
	}
	low, high := integerRange(bigint, to)
	return orOverflow(int64(whole), float64(low) <= whole && whole < float64(high)+1)
}
