package function

import (
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addLongitudes() {
	r.add("wrap_lon", marked(asLongitude, either(def(float, total1(wrap[float32]), float), def(double, total1(wrap[float64]), double))))
	// A bound that is written as 340.1 takes in the value that is stored for it, in either convention.
	r.add("lon_between", total(either(
		def(boolean, betweenKernel[float32](2e-5), float, double, double), def(boolean, betweenKernel[float64](1e-10), double, double, double))))
}

func asLongitude(call *plan.Call) *plan.Call {
	call.Attrs, call.Sense.Wraps = earth.Longitude.Attrs(), true
	return neverFailing(call)
}

func wrap[T float32 | float64](lon T) T {
	return T(earth.Wrap(float64(lon)))
}

func betweenKernel[T float32 | float64](slack float64) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		wests, easts, flags := vec.Values[float64](args[1]), vec.Values[float64](args[2]), out.Bytes()
		for i, lon := range vec.Values[T](args[0]) {
			if flags[i] = 0; earth.Between(float64(lon), wests[i]-slack, easts[i]+slack) {
				flags[i] = 1
			}
		}
		inheritNulls(out, args)
		return nil
	}
}
