package function

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/sphere"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Axis is what nearest searches.
type Axis struct {
	Name   string
	Values *vec.Vector
	// Circular is set for longitudes in degrees, which are measured round the circle.
	Circular bool
	// Warn is told if a target is more than a cell outside.
	Warn func(...string)
}

// Nearest returns the value of an axis that is closest to each target: the
// greater of two that are equally close, as in xarray.
func Nearest(axis Axis, target plan.Expr) (plan.Expr, error) {
	t, param, label := axis.Values.Type, double, axis.Name
	switch {
	case t.IsInstant():
		param = timestamp
	case t.Kind == duration:
		param = duration
	case !t.IsNumeric():
		return nil, fault.New(fault.ErrQuery, "nearest needs an axis of numbers or times, but %s is %s", label, t)
	case !axis.Circular && t.IsInteger() && t.Kind != ubigint && storedAlike(kindOf(target), bigint):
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
	call.Table = axis.Values
	call.Inputs = 1 // the axis is built in, so the call keeps its calendar
	return call, nil
}

func nearestKernel(axis Axis, target types.Type) plan.Kernel {
	switch kind := axis.Values.Type.Kind; {
	case kind == float:
		return lift1(nearestNumber[float32](axis))
	case kind == double:
		return lift1(nearestNumber[float64](axis))
	case kind == ubigint:
		return lift1(nearestNumber[uint64](axis))
	case target.Kind == double:
		return lift1(nearestNumber[int64](axis))
	}
	values, c := sortedValues[int64](axis.Values), axis.Values.Type.Calendar
	check := newWatch(axis, values)
	return lift1(func(x int64) (int64, error) {
		if target.Calendar != c {
			var ok bool
			if x, ok = c.Ceiling(target.Calendar.Fields(x)); !ok {
				return 0, errOverflow
			}
		}
		check(float64(x))
		i, _ := slices.BinarySearch(values, x)
		return closer(values, i, func(below, above int64) bool { return uint64(x-below) < uint64(above-x) })
	})
}

func nearestNumber[T number](axis Axis) func(float64) (T, error) {
	values := sortedValues[T](axis.Values)
	check := newWatch(axis, values)
	return func(x float64) (T, error) {
		check(x)
		if axis.Circular && len(values) > 0 && !math.IsInf(x, 0) {
			first, last := float64(values[0]), float64(values[len(values)-1])
			if x < first || x > last {
				x = earth.From(first, x)
			}
			if x > last && first+360-x <= x-last {
				return values[0], nil
			}
		}
		i, _ := slices.BinarySearchFunc(values, x, func(value T, x float64) int {
			if float64(value) < x {
				return -1
			}
			return 1
		})
		return closer(values, i, func(below, above T) bool { return x-float64(below) < math.Abs(float64(above)-x) })
	}
}

// newWatch returns what warns of a target that is further past an end of sorted values than the step there.
func newWatch[T number](axis Axis, values []T) func(target float64) {
	values = slices.Compact(slices.Clone(values))
	n := len(values)
	if n < 2 {
		return func(float64) {}
	}
	lo, hi := 2*float64(values[0])-float64(values[1]), 2*float64(values[n-1])-float64(values[n-2])
	ends := [2]int{slices.Index(vec.Values[T](axis.Values), values[0]), slices.Index(vec.Values[T](axis.Values), values[n-1])}
	if axis.Circular {
		line := sphere.NewLine(vec.Doubles(axis.Values, nil), earth.Longitude)
		if n = len(line.Values); n < 2 || line.Periodic {
			return func(float64) {}
		}
		lo, hi = 2*line.Values[0]-line.Values[1], 2*line.Values[n-1]-line.Values[n-2]
		ends = [2]int{int(line.Positions[0]), int(line.Positions[n-1])}
	}
	warn := sync.OnceFunc(func() {
		axis.Warn(fmt.Sprintf("nearest was given a value far outside %s, which runs from %s to %s; it took the closer end",
			axis.Name, axis.Values.Value(ends[0]), axis.Values.Value(ends[1])))
	})
	return func(x float64) {
		if axis.Circular && !earth.Between(x, lo, hi) || !axis.Circular && (x < lo || x > hi) {
			warn()
		}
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
