package function

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// In returns e IN (list), which means e = item for some item. The constants are tested as a set.
func In(e plan.Expr, list []plan.Expr) (plan.Expr, error) {
	var sets [][]plan.Expr // each is a form of e, then the constants that are compared with that form
	var terms []plan.Expr
	for _, item := range list {
		left, right, err := align(e, item)
		if err != nil {
			return nil, err
		}
		if differInSign(left, right) {
			terms = append(terms, compareAcrossSigns("=", left, right))
			continue
		}
		if _, constant := right.(*plan.Const); !constant {
			terms = append(terms, comparison("=", left, right))
			continue
		}
		i := slices.IndexFunc(sets, func(set []plan.Expr) bool { return sameForm(e, set[0], left) })
		if i < 0 {
			i, sets = len(sets), append(sets, []plan.Expr{left})
		}
		sets[i] = append(sets[i], right)
	}
	for _, set := range sets {
		terms = append(terms, member(set))
	}
	switch len(terms) {
	case 0:
		return &plan.Const{Value: types.BoolValue(false)}, nil
	case 1:
		return terms[0], nil
	default:
		return &plan.Logic{Or: true, Args: terms}, nil
	}
}

// sameForm reports whether a and b are the same conversion of e.
func sameForm(e, a, b plan.Expr) bool { return a == b || a != e && b != e && plan.Equal(a, b) }

// fewMembers is the most for which a comparison with each beats hashing.
const fewMembers = 16

func member(args []plan.Expr) plan.Expr {
	var members []types.Value
	for _, arg := range args[1:] {
		if value := constValue(arg); !value.Null {
			members = append(members, value)
		}
	}
	hasNull := len(members) < len(args)-1
	find := finder(args[0].ResultType(), members)
	call := lenient("in", types.Of(boolean), func(out *vec.Vector, args []*vec.Vector) error {
		find(out, args[0])
		inheritNulls(out, args)
		if hasNull {
			invert(out.MakeNulls(), out.Bytes())
		}
		return nil
	}, args...)
	call.Inputs, call.Strict, call.Total = 1, !hasNull, true
	return call
}

// finder returns a function that sets out to whether each value is a member, without regard to NULLs.
func finder(t types.Type, members []types.Value) func(out, values *vec.Vector) {
	set := vec.New(t, len(members))
	for i, value := range members {
		set.Set(i, value)
	}
	switch t.Layout() {
	case types.AsFloat32:
		return searchNumbers(vec.Values[float32](set))
	case types.AsFloat64:
		return searchNumbers(vec.Values[float64](set))
	case types.AsInt64:
		return searchNumbers(vec.Values[int64](set))
	case types.AsByte:
		return searchHashed(set.Bytes())
	default:
		return searchHashed(vec.Values[string](set))
	}
}

func searchNumbers[T simd.Number](members []T) func(out, values *vec.Vector) {
	if len(members) > fewMembers {
		return searchHashed(members)
	}
	return func(out, values *vec.Vector) {
		found, scratch := out.Bytes(), out.MakeNulls()
		clear(found)
		for i := range members {
			simd.Compare(simd.Equal, scratch, vec.Values[T](values), members[i:i+1])
			vec.Or(found, found, scratch)
		}
		out.Nulls = nil
	}
}

func searchHashed[T vec.Element](members []T) func(out, values *vec.Vector) {
	set := make(map[T]uint8, len(members))
	for _, value := range members {
		set[value] = 1
	}
	return func(out, values *vec.Vector) {
		found := out.Bytes()
		for i, value := range vec.Values[T](values) {
			found[i] = set[value]
		}
	}
}
