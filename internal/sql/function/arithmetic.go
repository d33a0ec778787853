package function

import (
	"math"
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// kernels are an operator's kernels for each way that numbers are stored.
// Without the integer ones, integers are converted to DOUBLE.
type kernels struct {
	signed, unsigned, single, double plan.Kernel
	scalars                          bool // they take single values, and those for floats cannot fail
}

func (r registry) addArithmetic() {
	add, subtract := integerLoop(vectorLoop(simd.Sum), addIntegers), integerLoop(vectorLoop(simd.Difference), subtractIntegers)
	multiply, negate := integerLoop(multiplyLoop, multiplyIntegers), lift1(negateInteger)
	r.add("+", folding(either(
		onNumbers(floatOperator(simd.Add, add, lift2(addUnsigned))),
		commuted(shiftTime(1, add)),
		def(duration, add, duration, duration), def(months, add, months, months),
		arity(1, unaryPlus),
	)), "add", "date_add")
	r.add("-", folding(either(
		onNumbers(floatOperator(simd.Subtract, subtract, lift2(subtractUnsigned))),
		def(bigint, total2(func(a, b int64) int64 { return a/calendar.Day - b/calendar.Day }), date, date),
		shiftTime(-1, subtract),
		def(duration, subtract, timestamp, timestamp),
		def(duration, subtract, duration, duration), def(months, subtract, months, months),
		def(bigint, negate, bigint), onFloat(simd.Negate), def(duration, negate, duration), def(months, negate, months),
	)), "subtract")
	r.add("*", folding(either(
		onNumbers(floatOperator(simd.Multiply, multiply, lift2(multiplyUnsigned))),
		commuted(either(
			def(duration, multiply, duration, bigint), def(months, multiply, months, bigint),
			def(duration, lift2(func(d int64, by float64) (int64, error) { return toMicros(float64(d) * by) }), duration, double),
		)),
	)), "multiply")
	r.add("/", folding(either(
		onNumbers(floatOperator(simd.Divide, nil, nil)),
		def(duration, lift2(divideIntegers), duration, bigint),
		def(duration, lift2(divideDuration), duration, double),
		total(def(double, total2(func(a, b int64) float64 { return float64(a) / float64(b) }), duration, duration)),
	)))
	r.add("//", folding(onNumbers(kernels{
		signed: integerLoop(divisionLoop(false), divideIntegers), unsigned: lift2(quotient[uint64]),
		single: lift2(quotient[float32]), double: lift2(quotient[float64]),
	})), "divide")
	r.add("%", total(folding(onNumbers(kernels{
		signed: integerLoop(divisionLoop(true), remainder[int64]), unsigned: lift2(remainder[uint64]),
		single: total2(floatRemainder[float32]), double: total2(floatRemainder[float64]),
	}))), "mod")
	r.add("power", folding(total(arity(2, power))), "pow", "^")
}

func floatOperator(op simd.Operator, signed, unsigned plan.Kernel) kernels {
	return kernels{signed, unsigned, floatArithmetic[float32](op), floatArithmetic[float64](op), true}
}

func floatArithmetic[T simd.Float](op simd.Operator) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		simd.Arithmetic(op, vec.Values[T](out), vec.Values[T](args[0]), vec.Values[T](args[1]))
		return nil
	}
}

// onNumbers defines an operator on two numbers, in their common kind. Integers are 64-bit.
func onNumbers(k kernels) builder {
	return arity(2, func(name string, args []plan.Expr) (plan.Expr, error) {
		if !accepts(double, args[0]) || !accepts(double, args[1]) {
			return nil, errMismatch
		}
		kind, err := commonKind(args)
		var kernel plan.Kernel
		switch {
		case err != nil || kind == varchar:
		case kind == float:
			kernel = k.single
		case kind == double || k.signed == nil:
			kind, kernel = double, k.double
		case kind == ubigint:
			kernel = k.unsigned
		default:
			kind, kernel = bigint, k.signed
		}
		if kernel == nil {
			return nil, errMismatch
		}
		t := types.Of(kind)
		for i, arg := range args {
			if args[i], err = widen(arg, t); err != nil {
				return nil, err
			}
		}
		call := strict(name, t, kernel, args...)
		call.Scalars, call.Total = k.scalars, k.scalars && t.IsFloat()
		return call, nil
	})
}

// onFloat defines a function that keeps a FLOAT a FLOAT.
func onFloat(f simd.Function) builder {
	return total(vectorized(either(def(float, mapFloats[float32](f), float), def(double, mapFloats[float64](f), double))))
}

func mapFloats[T simd.Float](f simd.Function) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		simd.Map(f, vec.Values[T](out), vec.Values[T](args[0]))
		return nil
	}
}

func unaryPlus(_ string, args []plan.Expr) (plan.Expr, error) {
	if kind := kindOf(args[0]); kind == boolean || kind > double && kind < duration {
		return nil, errMismatch
	}
	return args[0], nil
}

// floatRemainder is math.Mod, which is slow, with a short cut. The fused
// multiply-add is exact whenever its result shows that the quotient was right.
func floatRemainder[T simd.Float](a, b T) T {
	x, y := math.Abs(float64(a)), math.Abs(float64(b))
	if r := math.FMA(-math.Trunc(x/y), y, x); r >= 0 && r < y {
		return T(math.Copysign(r, float64(a)))
	}
	return T(math.Mod(float64(a), float64(b)))
}

func power(name string, args []plan.Expr) (plan.Expr, error) {
	args, err := coerceAll(args, []types.Kind{double, double})
	if err != nil {
		return nil, err
	}
	kernel := elementary(simd.Power)
	if exponent, ok := args[1].(*plan.Const); ok && !exponent.Value.Null {
		const mostFactors = 64
		switch n := exponent.Value.Float; {
		case n == 2:
			return withScalars(strict("*", types.Of(double), floatArithmetic[float64](simd.Multiply), args[0], args[0])), nil
		case n > 2 && n <= mostFactors && n == math.Trunc(n):
			kernel = wholePower(uint(n))
		}
	}
	return withScalars(strict(name, types.Of(double), kernel, args...)), nil
}

// wholePower squares for each bit of an exponent above 1, and multiplies for those that are set.
func wholePower(exponent uint) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		result, base := vec.Values[float64](out), vec.Values[float64](args[0])
		for bit, sofar := bits.Len(exponent)-2, base; bit >= 0; bit, sofar = bit-1, result {
			if simd.Arithmetic(simd.Multiply, result, sofar, sofar); exponent>>bit&1 == 1 {
				simd.Arithmetic(simd.Multiply, result, result, base)
			}
		}
		return nil
	}
}

// shiftTime moves a time forwards or backwards: a DATE by days, or any time by an interval.
func shiftTime(sign int64, byDuration plan.Kernel) builder {
	byDays := lift2(func(t, days int64) (int64, error) {
		micros, err := multiplyIntegers(days, sign*calendar.Day)
		if err != nil {
			return 0, err
		}
		return addIntegers(t, micros)
	})
	byMonths := inCalendar(func(c calendar.Calendar) plan.Kernel {
		return lift2(func(t, count int64) (int64, error) { return orOverflow(c.AddMonths(t, sign*count)) })
	})
	return either(
		def(date, byDays, date, bigint),
		def(timestamp, byDuration, timestamp, duration),
		def(timestamp, byMonths, timestamp, months),
	)
}

func toMicros(micros float64) (int64, error) { return wholeToInteger(math.RoundToEven(micros), bigint) }

func divideDuration(d int64, by float64) (int64, error) {
	if by == 0 {
		return 0, errNull
	}
	return toMicros(float64(d) / by)
}
