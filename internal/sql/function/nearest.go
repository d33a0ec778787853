package function

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Nearest returns the value of an axis that is closest to each target: the
// greater of two that are equally close, as in xarray. The label names the axis.
func Nearest(axis *vec.Vector, target plan.Expr, label string) (plan.Expr, error) {
	t, param := axis.Type, double
	switch {
	case t.IsInstant():
		param = timestamp
	case t.Kind == duration:
		param = duration
	case !t.IsNumeric():
		return nil, fault.New(fault.ErrQuery, "nearest needs an axis of numbers or times, but %s is %s", label, t)
	case t.IsInteger() && t.Kind != ubigint && storedAlike(kindOf(target), bigint):
		param = bigint
	}
	if !accepts(param, target) {
		return nil, fault.New(fault.ErrQuery, "nearest cannot measure from %s, which is %s, to %s", label, t, target.ResultType())
	}
	target, err := widen(target, types.Of(param))
	if err == nil && t.IsInstant() {
		target, err = anchorIfPossible(target, t.Calendar)
	}
	if err != nil {
		return nil, err
	}
	call := strict("nearest "+label, t, nearestKernel(axis, target.ResultType()), target)
	call.Table = axis
	call.Inputs = 1 // the axis is built in, so the call keeps its calendar
	return call, nil
}

func nearestKernel(axis *vec.Vector, target types.Type) plan.Kernel {
	switch {
	case axis.Type.Kind == float:
		return lift1(nearestNumber[float32](axis))
	case axis.Type.Kind == double:
		return lift1(nearestNumber[float64](axis))
	case axis.Type.Kind == ubigint:
		return lift1(nearestNumber[uint64](axis))
	case target.Kind == double:
		return lift1(nearestNumber[int64](axis))
	}
	values, c := sortedValues[int64](axis), axis.Type.Calendar
	return lift1(func(x int64) (int64, error) {
		if target.Calendar != c {
			var ok bool
			if x, ok = c.Ceiling(target.Calendar.Fields(x)); !ok {
				return 0, errOverflow
			}
		}
		i, _ := slices.BinarySearch(values, x)
		return closer(values, i, func(below, above int64) bool { return uint64(x-below) < uint64(above-x) })
	})
}

func nearestNumber[T number](axis *vec.Vector) func(float64) (T, error) {
	values := sortedValues[T](axis)
	return func(x float64) (T, error) {
		i, _ := slices.BinarySearchFunc(values, x, func(value T, x float64) int {
			if float64(value) < x {
				return -1
			}
			return 1
		})
		return closer(values, i, func(below, above T) bool { return x-float64(below) < math.Abs(float64(above)-x) })
	}
}

// closer picks between values[i-1] and values[i], of which either may be missing.
func closer[T number](values []T, i int, belowWins func(below, above T) bool) (T, error) {
	switch {
	case len(values) == 0:
		return 0, errNull
	case i == len(values) || i > 0 && belowWins(values[i-1], values[i]):
		return values[i-1], nil
	default:
		return values[i], nil
	}
}

func sortedValues[T number](axis *vec.Vector) []T {
	values := make([]T, 0, axis.Len())
	for i, value := range vec.Values[T](axis) {
		if !axis.IsNull(i) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}
