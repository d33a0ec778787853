package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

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
	case to == double:
		return func(out *vec.Vector, args []*vec.Vector) error {
			simd.ToDoubles(vec.Values[float64](out), vec.Values[int64](args[0]))
			inheritNulls(out, args)
			return nil
		}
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
	least, most := float64(max(low, -simd.MostRounded)), float64(min(high, simd.MostRounded))
	return hopefully(func(out *vec.Vector, args []*vec.Vector) bool {
		wide := vec.Values[float64](out)
		if simd.Convert(wide, vec.Values[T](args[0])); simd.Outside(wide, least, most) >= 0 {
			return false
		}
		simd.ToIntegers(wide)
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
