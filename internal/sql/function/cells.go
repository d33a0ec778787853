package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/sphere"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// The calls here have a part of a grid built in. That grid's identity, any vector that stands for it alone, is their Table.

func builtIn(call *plan.Call, identity *vec.Vector) *plan.Call {
	call.Table = identity
	return neverFailing(call)
}

// AlongAxis returns a DOUBLE that is given for each position of an axis, from the column of that axis.
func AlongAxis(name string, axis *vec.Vector, column plan.Expr, results []float64) (plan.Expr, error) {
	byValue, values := make(map[float64]float64, axis.Len()), vec.Doubles(axis, nil)
	for i := len(values) - 1; i >= 0; i-- {
		byValue[values[i]] = results[i]
	}
	column, err := widen(column, types.Of(double))
	kernel := total1(func(value float64) float64 {
		if result, ok := byValue[value]; ok {
			return result
		}
		return math.NaN()
	})
	return builtIn(strict(name, types.Of(double), kernel, column), axis), err
}

// NearestCell returns the number of the cell that is closest to a latitude and a longitude,
// or -1 if there is none within a third argument's kilometres.
func NearestCell(identity *vec.Vector, nearest func(lat, lon float64, found []sphere.Neighbour) []sphere.Neighbour, args []plan.Expr) (plan.Expr, error) {
	if len(args) == 2 {
		args = append(args[:2:2], &plan.Const{Value: types.FloatValue(math.Inf(1))})
	}
	args, err := coerceAll(args, []types.Kind{double, double, double})
	if err != nil {
		return nil, fault.New(fault.ErrQuery, "nearest takes its place in degrees and its distance in kilometres, as numbers")
	}
	kernel := lift3(func(lat, lon, km float64) (int64, error) {
		if !sphere.OnEarth(lat, lon) {
			return 0, fault.New(fault.ErrValue, "that is not a latitude and then a longitude")
		}
		if found := nearest(lat, lon, make([]sphere.Neighbour, 1)); len(found) > 0 && sphere.Metres(found[0].Gap) <= 1000*km {
			return int64(found[0].Cell), nil
		}
		return -1, nil
	})
	call := strict("nearest", types.Of(bigint), kernel, args...)
	call.Table = identity
	return call, nil
}

// OfCell returns something of the cell that NearestCell has found, or NULL if it has found none.
func OfCell(name string, identity *vec.Vector, cell plan.Expr, t types.Type, of func(cell int) types.Value) plan.Expr {
	kernel := func(out *vec.Vector, args []*vec.Vector) error {
		for i, cell := range vec.Values[int64](args[0]) {
			if args[0].IsNull(i) || cell < 0 {
				out.Set(i, types.NullOf(t))
			} else {
				out.Set(i, of(int(cell)))
			}
		}
		return nil
	}
	return builtIn(strict(name, t, kernel, cell), identity)
}
