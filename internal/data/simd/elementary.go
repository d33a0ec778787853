package simd

import "math"

// Elementary is a function that is computed only approximately. The assembly and package math may differ in the last bits.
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
	Hypot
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
		return exp(x)
	case Ln:
		return ln(x)
	case Log2:
		if x > 0.5 && x < 2 { // where math.Log2 takes a difference
			return ln(x) * math.Log2E
		}
		return math.Log2(x)
	case Log10:
		return log10(x)
	case Sin:
		return math.Sin(x)
	case Cos:
		return math.Cos(x)
	case Power:
		return power(x, y)
	case Hypot:
		return hypot(x, y)
	default:
		return math.Copysign(math.Atan2(x, y), x) // which it loses if the slope underflows
	}
}

// exp covers the last of its range, where math.Exp on amd64 overflows too soon.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

// lift makes a subnormal number normal: math.Log on amd64, and so math.Pow, takes it for 2^-1023 or more.
const lift = 0x1p64

func isSubnormal(x float64) bool { return x > 0 && x < 0x1p-1022 }

func ln(x float64) float64 {
	if isSubnormal(x) {
		return math.Log(x*lift) - 64*math.Ln2
	}
	return math.Log(x)
}

func power(x, y float64) float64 {
	switch base, size := math.Abs(x), math.Abs(y); {
	case isSubnormal(x) && size < 2: // beyond which the result is 0 or infinite
		return math.Pow(x*lift, y) * math.Pow(lift, -y)
	case base > 0.5 && base < 2 && size > 1024 && !math.IsInf(y, 0): // math.Pow would lose a bit with each squaring
		return exp(y*math.Log1p(base-1)) * math.Pow(math.Copysign(1, x), y)
	default:
		return math.Pow(x, y)
	}
}

// hypot takes the direct way unless the squares leave the range of a float64.
func hypot(x, y float64) float64 {
	if sum := float64(x*x) + float64(y*y); !(sum < 1e-290 || sum > math.MaxFloat64) {
		return math.Sqrt(sum)
	}
	return math.Hypot(x, y)
}

// log10 is exact at the powers of ten, which math.Log10 is not: FLOOR(LOG10(1000)) must be 3.
func log10(x float64) float64 {
	y := ln(x) * (1 / math.Ln10)
	if whole := math.RoundToEven(y); math.Abs(y-whole) < 1e-12 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}
