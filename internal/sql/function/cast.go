package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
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
	if isNumberLiteral(e) {
		if value, ok := adaptNumber(constValue(e), to); ok {
			return &plan.Const{Value: value}, nil
		}
	}
	call := castCall(e, to, try)
	if call == nil {
		return nil, fault.New(fault.ErrQuery, "cannot cast %s to %s", from, to)
	}
	return foldConst(call), nil
}

// adaptNumber does the usual casts of a literal without a kernel, as a long IN list has many.
func adaptNumber(v types.Value, to types.Type) (_ types.Value, ok bool) {
	adapted := types.Value{Type: to}
	switch signed := isSigned(v.Type.Kind); {
	case signed && to.IsInteger():
		low, high := integerRange(v.Type.Kind, to.Kind)
		adapted.Int, ok = v.Int, low <= v.Int && v.Int <= high
	case signed && to.Kind == double:
		adapted.Float, ok = float64(v.Int), true
	case signed && to.Kind == float:
		adapted.Float, ok = float64(float32(v.Int)), true
	case v.Type.Kind == double && to.Kind == float:
		adapted.Float, ok = float64(float32(v.Float)), fitsFloat32(v.Float)
	}
	return adapted, ok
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
		return toDays(neverFailing(strict(castName, to, total1(midnight), e))), nil
	default:
		return foldConst(neverFailing(strict(castName, to, view, e))), nil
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
	case from.Kind == geom || to.Kind == geom:
		kernel = geometryCast(from.Kind, to.Kind, try)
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
	call := strict(name, to, kernel, e)
	call.Sense = castSense(from, to)
	call.Scalars = from.IsNumeric() && to.IsNumeric() && !storedAlike(from.Kind, to.Kind)
	call.Total = from.IsNumeric() && to.Kind == double || from.IsInteger() && (to.Kind == float || to.Kind == bigint && from.Kind != ubigint)
	return call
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
