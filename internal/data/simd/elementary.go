package simd

import "math"

// Elementary is a function that a series approximates. The assembly and package math may differ in the last bits.
type Elementary int

// The functions. Those before Power ignore their second operand.
const (
	Exp Elementary = iota
	Ln
	Log2
	Log10
	Sin
	Cos
	Power
	Atan2
)

// Evaluate sets dst to f of a and b, or to NaN where either is. An operand of
// one value stands for all. Here dst cannot be the same slice as an operand.
func Evaluate(f Elementary, dst, a, b []float64) {
	done, sawIrregular := elementaryFast(f, dst, a, b)
	if done && !sawIrregular {
		return
	}
	// The assembly leaves a NaN for what its formulas do not cover, such as infinities.
	j, k := indexMask(a), indexMask(b)
	for i, result := range dst {
		if x, y := a[i&j], b[i&k]; isNaN(x) || isNaN(y) {
			dst[i] = math.NaN()
		} else if !done || isNaN(result) {
			dst[i] = f.Of(x, y)
		}
	}
}

// Of is f of one pair of numbers, without assembly.
func (f Elementary) Of(x, y float64) float64 {
	switch f {
	case Exp:
		return math.Exp(x)
	case Ln:
		return math.Log(x)
	case Log2:
		return math.Log2(x)
	case Log10:
		return log10(x)
	case Sin:
		return math.Sin(x)
	case Cos:
		return math.Cos(x)
	case Power:
		return math.Pow(x, y)
	default:
		return math.Atan2(x, y)
	}
}

// log10 is exact at the powers of ten, which math.Log10 is not: FLOOR(LOG10(1000)) must be 3.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.RoundToEven(y); math.Abs(y-whole) < 1e-12 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}
