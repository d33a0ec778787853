package function

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// domain is where a function is defined: from low to high, both included.
type domain struct {
	low, high float64
	outside   string
}

func (r registry) addMath() {
	positive := domain{math.SmallestNonzeroFloat64, math.Inf(1), "only a positive number has a logarithm"}
	finite := domain{-math.MaxFloat64, math.MaxFloat64, "the angle is infinite"}
	unit := domain{-1, 1, "the argument is outside [-1, 1]"}
	for name, f := range map[string]func(float64) float64{
		"cbrt": math.Cbrt, "sinh": hyperbolic(math.Sinh), "cosh": hyperbolic(math.Cosh), "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "erf": math.Erf,
	} {
		r.add(name, def(double, total1(f), double))
	}
	r.add("radians", total(vectorized(def(double, scaleBy(math.Pi/180), double))))
	r.add("degrees", total(vectorized(def(double, scaleBy(180/math.Pi), double))))
	r.add("exp", total(vectorized(def(double, elementary(simd.Exp), double))))
	r.add("sqrt", domain{0, math.Inf(1), "a negative number has no square root"}.def(mapFloats[float64](simd.Sqrt)))
	r.add("ln", positive.def(elementary(simd.Ln)))
	r.add("log2", positive.def(elementary(simd.Log2)))
	r.add("log10", positive.def(elementary(simd.Log10)))
	r.add("log", either(positive.def(elementary(simd.Log10)), def(double, lift2(logInBase), double, double)))
	r.add("sin", finite.def(elementary(simd.Sin)))
	r.add("cos", finite.def(elementary(simd.Cos)))
	r.add("tan", finite.def(total1(math.Tan)))
	r.add("cot", finite.def(total1(func(x float64) float64 { return 1 / math.Tan(x) })))
	r.add("asin", unit.def(total1(func(x float64) float64 { return math.Atan2(x, otherSide(x)) })))
	r.add("acos", unit.def(total1(func(x float64) float64 { return math.Atan2(otherSide(x), x) })))
	r.add("atanh", unit.def(total1(math.Atanh)))
	r.add("gamma", def(double, lift1(exceptAtZero(math.Gamma)), double))
	r.add("lgamma", def(double, lift1(exceptAtZero(logGamma)), double))
	r.add("atan2", total(vectorized(def(double, elementary(simd.Atan2), double, double))))
	r.add("atan", total(vectorized(def(double, arcTangent(), double))))
	r.add("hypot", total(vectorized(def(double, elementary(simd.Hypot), double, double))))
	r.add("gcd", def(bigint, lift2(gcd), bigint, bigint))
	r.add("lcm", def(bigint, lift2(lcm), bigint, bigint))
	r.add("great_circle", arity(4, greatCircle))
	r.add("isinf", total(def(boolean, total1(func(x float64) uint8 { return simd.Flag(math.IsInf(x, 0)) }), double)))
	r.add("isfinite", total(def(boolean, total1(func(x float64) uint8 { return simd.Flag(!math.IsInf(x, 0)) }), double)))
	r.add("isnan", arity(1, isNaN))
	r.add("pi", arity(0, func(string, []plan.Expr) (plan.Expr, error) {
		return &plan.Const{Value: types.FloatValue(math.Pi)}, nil
	}))
	r.add("random", arity(0, func(name string, _ []plan.Expr) (plan.Expr, error) {
		return &plan.Call{Name: name, Type: types.Of(double), Kernel: fillRandom, Total: true, Volatile: true}, nil
	}))
}

// def defines a function of a DOUBLE that fails outside the domain.
func (d domain) def(kernel plan.Kernel) builder {
	outside := errors.New(d.outside)
	return vectorized(def(double, func(out *vec.Vector, args []*vec.Vector) error {
		if row := simd.Outside(vec.Values[float64](args[0]), d.low, d.high); row >= 0 {
			return &rowError{row, outside}
		}
		return kernel(out, args)
	}, double))
}

// elementary is the kernel of a function of one DOUBLE or two.
func elementary(f simd.Elementary) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		simd.Evaluate(f, vec.Values[float64](out), vec.Values[float64](args[0]), vec.Values[float64](args[len(args)-1]))
		return nil
	}
}

func arcTangent() plan.Kernel {
	one := []float64{1}
	return func(out *vec.Vector, args []*vec.Vector) error {
		simd.Evaluate(simd.Atan2, vec.Values[float64](out), vec.Values[float64](args[0]), one)
		return nil
	}
}

func scaleBy(factor float64) plan.Kernel {
	factors := []float64{factor}
	return func(out *vec.Vector, args []*vec.Vector) error {
		simd.Arithmetic(simd.Multiply, vec.Values[float64](out), vec.Values[float64](args[0]), factors)
		return nil
	}
}

func radians(degrees float64) float64 { return degrees * (math.Pi / 180) }

var (
	errLogarithm = errors.New("both numbers must be positive, and the base cannot be 1")
	errPole      = errors.New("it is not defined at zero")
)

func logInBase(base, x float64) (float64, error) {
	if base <= 0 || base == 1 || x <= 0 {
		return 0, errLogarithm
	}
	if base == 2 {
		return math.Log2(x), nil
	}
	return simd.Log10.Of(x, 0) / simd.Log10.Of(base, 0), nil
}

func exceptAtZero(f func(float64) float64) func(float64) (float64, error) {
	return func(x float64) (float64, error) {
		if x == 0 {
			return 0, errPole
		}
		return f(x), nil
	}
}

// otherSide is sqrt(1 - x²), without the digits that math.Asin and math.Acos lose near 1.
func otherSide(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

// hyperbolic covers the last of the range of sinh or cosh, where e^x overflows but its half does not.
func hyperbolic(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) > 709 {
			return f(x-math.Copysign(2, x)) * (math.E * math.E)
		}
		return f(x)
	}
}

func logGamma(x float64) float64 {
	if math.Abs(x) < 0x1p-1022 {
		return -simd.Ln.Of(math.Abs(x), 0)
	}
	y, _ := math.Lgamma(x)
	return y
}

func gcd(a, b int64) (int64, error) {
	for b != 0 {
		a, b = b, a%b
	}
	return absInteger(a)
}

func lcm(a, b int64) (int64, error) {
	divisor, err := gcd(a, b)
	if err != nil || divisor == 0 {
		return 0, err
	}
	product, err := multiplyIntegers(a/divisor, b)
	if err != nil {
		return 0, err
	}
	return absInteger(product)
}

// isNaN is true for a missing float, since a NaN is what that is.
func isNaN(name string, args []plan.Expr) (plan.Expr, error) {
	if args[0].ResultType().IsFloat() {
		return isNull(args[0]), nil
	}
	return def(boolean, total1(func(float64) uint8 { return 0 }), double)(name, args)
}

func fillRandom(out *vec.Vector, _ []*vec.Vector) error {
	values := vec.Values[float64](out)
	for i := range values {
		values[i] = rand.Float64()
	}
	return nil
}

// greatCircle is the haversine formula on a sphere of the Earth's mean radius.
// It is built from parts so that, on a grid, each sine and cosine is taken once for each position of an axis.
func greatCircle(name string, args []plan.Expr) (plan.Expr, error) {
	const diameter = 2 * 6371.0088 // km
	args, err := coerceAll(args, []types.Kind{double, double, double, double})
	if err != nil {
		return nil, err
	}
	t := types.Of(double)
	haversine := total2(func(from, to float64) float64 {
		sine := math.Sin(radians(to-from) / 2)
		return sine * sine
	})
	cosines := total2(func(a, b float64) float64 { return math.Cos(radians(a)) * math.Cos(radians(b)) })
	part := func(name string, kernel plan.Kernel, args ...plan.Expr) plan.Expr {
		return neverFailing(strict(name, t, kernel, args...))
	}
	return part(name+"_arc",
		lift3(func(north, east, shrink float64) (float64, error) {
			return diameter * math.Asin(math.Sqrt(min(max(north+east*shrink, 0), 1))), nil
		}),
		part("haversine", haversine, args[0], args[2]),
		part("haversine", haversine, args[1], args[3]),
		part("cosines", cosines, args[0], args[2]),
	), nil
}
