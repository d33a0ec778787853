package function

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addRounding() {
	abs := lift1(absInteger)
	r.add("abs", sensed(plan.Sense{Keeps: plan.KeepsUnits},
		either(def(ubigint, view, ubigint), def(bigint, abs, bigint), onFloat(simd.Abs), def(duration, abs, duration))))
	r.add("sign", total(def(types.Int8, total1(func(x float64) int64 { return int64(simd.Flag(x > 0)) - int64(simd.Flag(x < 0)) }), double)), "signum")
	r.add("floor", sensed(plan.Sense{Keeps: plan.KeepsQuantity, Floors: true}, onFloat(simd.Floor)))
	r.add("ceil", rounding(onFloat(simd.Ceil)), "ceiling")
	r.add("trunc", rounding(either(unchangedInteger, onFloat(simd.Trunc), toDigits(simd.Trunc))))
	r.add("round", rounding(either(exactRound, unchangedInteger, onFloat(simd.Round), toDigits(simd.Round))))
	r.add("round_even", rounding(either(unchangedInteger, onFloat(simd.RoundToEven), floatToDigits(simd.RoundToEven))))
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
func toDigits(round simd.Function) builder {
	nearest := round == simd.Round
	return either(
		def(ubigint, lift2(roundInteger[uint64](nearest)), ubigint, bigint),
		def(bigint, lift2(roundInteger[int64](nearest)), bigint, bigint),
		floatToDigits(round))
}

func floatToDigits(round simd.Function) builder {
	return vectorized(either(
		def(float, roundFloats[float32](round), float, bigint),
		def(double, roundFloats[float64](round), double, bigint)))
}

// roundFloats takes many numbers at a time if they all have the same digits.
func roundFloats[T simd.Float](round simd.Function) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		var room [256]float64
		results, values, digits := vec.Values[T](out), vec.Values[T](args[0]), args[1]
		step := 1
		if digits.Len() == 1 {
			step = len(room)
		}
		for at := 0; at < len(results); at += step {
			wide, row := room[:min(step, len(results)-at)], min(at, digits.Len()-1)
			simd.Convert(wide, values[min(at, len(values)-1):])
			if digits.IsNull(row) {
				simd.Arithmetic(simd.Add, wide, wide, []float64{math.NaN()})
			} else {
				roundToDigits(round, wide, vec.Values[int64](digits)[row])
			}
			simd.Convert(results[at:][:len(wide)], wide)
		}
		return nil
	}
}

func roundToDigits(round simd.Function, values []float64, digits int64) {
	const mostDigits = 308
	places := int(min(max(digits, -mostDigits), mostDigits))
	scale, there, back := []float64{math.Pow10(max(places, -places))}, simd.Multiply, simd.Divide
	// A number too large to be scaled has no digits to lose.
	largest := math.Nextafter(math.MaxFloat64/scale[0], 0)
	if places < 0 {
		there, back, largest = back, there, math.MaxFloat64
	}
	for len(values) > 0 {
		some := values
		if huge := simd.Outside(values, -largest, largest); huge >= 0 {
			some = values[:huge]
		}
		simd.Arithmetic(there, some, some, scale)
		simd.Map(round, some, some)
		simd.Arithmetic(back, some, some, scale)
		values = values[min(len(some)+1, len(values)):]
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
