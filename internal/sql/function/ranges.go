package function

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Range is the values between two ends.
type Range struct{ Low, High End }

// End is a constant that is not NULL, or nil where a range has no end.
type End struct {
	At       *plan.Const
	Included bool
}

// InRanges returns whether e is in any of the ranges, or NULL where e is. Their ends must compare
// with e as they are stored. It costs one binary search for each value, however many they are.
func InRanges(e plan.Expr, ranges []Range) plan.Expr {
	var search func(found []uint8, values *vec.Vector)
	switch t := e.ResultType(); {
	case t.Kind == ubigint:
		search = searchRanges(ranges, func(v types.Value) uint64 { return uint64(v.Int) })
	case t.Kind == boolean:
		search = searchRanges(ranges, func(v types.Value) uint8 { return uint8(v.Int) })
	case t.Kind == float:
		search = searchRanges(ranges, func(v types.Value) float32 { return float32(v.Float) })
	case t.Kind == double:
		search = searchRanges(ranges, func(v types.Value) float64 { return v.Float })
	case t.Layout() == types.AsString:
		search = searchRanges(ranges, func(v types.Value) string { return v.Text })
	default:
		search = searchRanges(ranges, func(v types.Value) int64 { return v.Int })
	}
	call := lenient("in_ranges", types.Of(boolean), func(out *vec.Vector, args []*vec.Vector) error {
		search(out.Bytes(), args[0])
		inheritNulls(out, args)
		return nil
	}, spellRanges(e, ranges)...)
	call.Inputs, call.Strict, call.Total = 1, true, true
	return call
}

// spellRanges returns e, then a sign and a constant for each end, since a call's arguments are its identity.
func spellRanges(e plan.Expr, ranges []Range) []plan.Expr {
	sign := func(text string) plan.Expr { return &plan.Const{Value: types.TextValue(text)} }
	lows := map[bool]plan.Expr{false: sign(">"), true: sign(">=")}
	highs := map[bool]plan.Expr{false: sign("<"), true: sign("<=")}
	args, or := []plan.Expr{e}, sign("or")
	for i, r := range ranges {
		if i > 0 {
			args = append(args, or)
		}
		if r.Low.At != nil {
			args = append(args, lows[r.Low.Included], r.Low.At)
		}
		if r.High.At != nil {
			args = append(args, highs[r.High.Included], r.High.At)
		}
	}
	return args
}

// cuts is sorted values, at least one, that cut all values into pieces:
// piece 2i+1 is the cut i itself, and piece 2i what lies between it and the one before.
type cuts[T cmp.Ordered] []T

// piece does not branch on the comparisons, as data makes them unpredictable.
func (c cuts[T]) piece(value T) int {
	at := 0
	for n := len(c); n > 1; n -= n / 2 {
		at += n / 2 & -int(simd.Flag(c[at+n/2] <= value))
	}
	return 2*at + int(simd.Flag(c[at] <= value)+simd.Flag(c[at] < value))
}

func searchRanges[T interface {
	vec.Element
	cmp.Ordered
}](ranges []Range, stored func(types.Value) T) func(found []uint8, values *vec.Vector) {
	ends := make(cuts[T], 1, 1+2*len(ranges)) // a spare cut does no harm
	for _, r := range ranges {
		for _, end := range []End{r.Low, r.High} {
			if end.At != nil {
				ends = append(ends, stored(end.At.Value))
			}
		}
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)

	inside := make([]uint8, 2*len(ends)+1)
	opened := make([]int, len(inside)+1) // at each piece, less those that have closed
	for _, r := range ranges {
		first, beyond := 0, len(inside)
		if r.Low.At != nil {
			first = ends.piece(stored(r.Low.At.Value)) + int(simd.Flag(!r.Low.Included))
		}
		if r.High.At != nil {
			beyond = ends.piece(stored(r.High.At.Value)) + int(simd.Flag(r.High.Included))
		}
		if first < beyond {
			opened[first]++
			opened[beyond]--
		}
	}
	open := 0
	for i := range inside {
		open += opened[i]
		inside[i] = simd.Flag(open > 0)
	}
	return func(found []uint8, values *vec.Vector) {
		for i, value := range vec.Values[T](values) {
			found[i] = inside[ends.piece(value)]
		}
	}
}
