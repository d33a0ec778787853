package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/simd"
	"github.com/ravelsql/ravel/internal/types"
)

func (r registry) addRounding() {
	abs := lift1(absInteger)
	r.add("abs", either(def(ubigint, view, ubigint), def(bigint, abs, bigint), onFloat(simd.Abs), def(duration, abs, duration)))
	r.add("sign", def(types.Int8, total1(func(x float64) int64 { return int64(simd.Flag(x > 0)) - int64(simd.Flag(x < 0)) }), double), "signum")
	r.add("floor", onFloat(simd.Floor))
	r.add("ceil", onFloat(simd.Ceil), "ceiling")
	r.add("trunc", either(unchangedInteger, onFloat(simd.Trunc), toDigits(math.Trunc, false)))
	r.add("round", either(exactRound, unchangedInteger,
		def(float, total1(func(x float32) float32 { return float32(math.Round(float64(x))) }), float),
		def(double, total1(math.Round), double),
		toDigits(math.Round, true)))
	r.add("round_even", either(unchangedInteger, onFloat(simd.RoundToEven), floatToDigits(math.RoundToEven)))
}

func absInteger(i int64) (int64, error) { return orOverflow(max(i, -i), i != math.MinInt64) }

func unchangedInteger(_ string, args []plan.Expr) (plan.Expr, error) {
	if len(args) != 1 || !args[0].ResultType().IsInteger() {
		return nil, errMismatch
	}
	return args[0], nil
}

// exactRound rounds a decimal literal as it was written: ROUND(2.675, 2) is 2.68, though the nearest DOUBLE is below 2.675.
func exactRound(_ string, args []plan.Expr) (plan.Expr, error) {
	const mostDigits = 38
	if len(args) != 2 || literalOf(args[0]) != plan.DecimalLiteral || literalOf(args[1]) != plan.IntegerLiteral {
		return nil, errMismatch
	}
	exact, ok := exactValue(args[0])
	digits := constValue(args[1]).Int
	if !ok || digits < 1 || digits > mostDigits {
		return nil, errMismatch
	}
	return Number(exact.FloatString(int(digits)))
}

// toDigits defines rounding to a number of digits after the point, or before it if that is negative.
func toDigits(round func(float64) float64, nearest bool) builder {
	return either(
		def(ubigint, lift2(roundInteger[uint64](nearest)), ubigint, bigint),
		def(bigint, lift2(roundInteger[int64](nearest)), bigint, bigint),
		floatToDigits(round))
}

func floatToDigits(round func(float64) float64) builder {
	return either(
		def(float, total2(roundFloat[float32](round)), float, bigint),
		def(double, total2(roundFloat[float64](round)), double, bigint))
}

func roundFloat[T simd.Float](round func(float64) float64) func(x T, digits int64) T {
	return func(x T, digits int64) T {
		const mostDigits = 308
		places := int(min(max(digits, -mostDigits), mostDigits))
		scale := math.Pow10(max(places, -places))
		if places < 0 {
			return T(round(float64(x)/scale) * scale)
		}
		if scaled := float64(x) * scale; !math.IsInf(scaled, 0) {
			return T(round(scaled) / scale)
		}
		return x
	}
}

func roundInteger[T int64 | uint64](nearest bool) func(x T, digits int64) (T, error) {
	return func(x T, digits int64) (T, error) {
		step := T(1)
		for ; digits < 0; digits++ {
			if step*10/10 != step {
				return 0, nil
			}
			step *= 10
		}
		rest := x % step
		switch toZero := x - rest; {
		case nearest && rest > 0 && rest >= step-rest:
			return orOverflow(toZero+step, toZero+step > toZero)
		case nearest && rest < 0 && -rest >= step+rest:
			return orOverflow(toZero-step, toZero-step < toZero)
		default:
			return toZero, nil
		}
	}
}
