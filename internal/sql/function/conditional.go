package function

import (
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addConditionals() {
	r.add("coalesce", coalesce)
	r.add("ifnull", arity(2, coalesce), "nvl")
	r.add("nullif", arity(2, nullIf))
	r.add("if", arity(3, ifThenElse))
	oneOfThem := plan.Sense{Keeps: plan.KeepsValue, OfAll: true}
	r.add("greatest", sensed(oneOfThem, total(extreme(true))))
	r.add("least", sensed(oneOfThem, total(extreme(false))))
	r.add("typeof", arity(1, func(_ string, args []plan.Expr) (plan.Expr, error) {
		return &plan.Const{Value: types.TextValue(args[0].ResultType().String())}, nil
	}))
}

// coalesce is a CASE, so that an argument cannot fail on rows that do not need it.
func coalesce(_ string, args []plan.Expr) (plan.Expr, error) {
	if len(args) == 0 {
		return nil, errMismatch
	}
	values, err := Unify(args...)
	if err != nil {
		return nil, err
	}
	last := len(values) - 1
	if last == 0 {
		return values[0], nil
	}
	choice := &plan.Case{Results: values[:last], Else: values[last]}
	for _, value := range choice.Results {
		choice.Conds = append(choice.Conds, isNotNull(value))
	}
	return choice, nil
}

func nullIf(_ string, args []plan.Expr) (plan.Expr, error) {
	equal, err := compare("=", args[0], args[1])
	if err != nil {
		return nil, err
	}
	return &plan.Case{Conds: []plan.Expr{equal}, Results: []plan.Expr{null(args[0].ResultType())}, Else: args[0]}, nil
}

func ifThenElse(_ string, args []plan.Expr) (plan.Expr, error) {
	cond, err := Condition(args[0])
	if err != nil {
		return nil, err
	}
	values, err := Unify(args[1:]...)
	if err != nil {
		return nil, err
	}
	return &plan.Case{Conds: []plan.Expr{cond}, Results: values[:1], Else: values[1]}, nil
}

// extreme defines greatest or least, which skip NULLs.
func extreme(greatest bool) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		if len(args) == 0 {
			return nil, errMismatch
		}
		values, err := Unify(args...)
		if err != nil {
			return nil, err
		}
		var kernel plan.Kernel
		t := values[0].ResultType()
		switch {
		case t.Kind == float:
			kernel = extremeFloat[float32](greatest)
		case t.Kind == double:
			kernel = extremeFloat[float64](greatest)
		case t.Kind == ubigint:
			kernel = extremeValue[uint64](greatest)
		case t.Kind == boolean:
			kernel = extremeValue[uint8](greatest)
		case t.Layout() == types.AsString:
			kernel = extremeValue[string](greatest)
		default:
			kernel = extremeValue[int64](greatest)
		}
		call := lenient(name, t, kernel, values...)
		call.Scalars = t.IsFloat()
		return call, nil
	}
}

func extremeFloat[T simd.Float](greatest bool) plan.Kernel {
	op := simd.Least
	if greatest {
		op = simd.Greatest
	}
	return func(out *vec.Vector, args []*vec.Vector) error {
		best := vec.Values[T](args[0])
		for _, arg := range args[min(1, len(args)-1):] {
			simd.Arithmetic(op, vec.Values[T](out), best, vec.Values[T](arg))
			best = vec.Values[T](out)
		}
		return nil
	}
}

func extremeValue[T vec.Element](greatest bool) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		best, unset := vec.Values[T](out), out.MakeNulls()
		invert(unset, unset)
		for _, arg := range args {
			for i, x := range vec.Values[T](arg) {
				if (arg.Nulls == nil || arg.Nulls[i] == 0) && (unset[i] != 0 || x > best[i] == greatest) {
					best[i], unset[i] = x, 0
				}
			}
		}
		if vec.CountTrue(unset) == 0 {
			out.Nulls = nil
		}
		sealNulls(out)
		return nil
	}
}
