package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The elementary functions. Each shrinks its argument until a Taylor series converges past the last bit.

// Leading bits of constants. What they leave out is found by exact arithmetic on Go's own.
const (
	ln2High                  = 0x1.62e42fefa38p-1 // short enough that any exponent times it is exact
	log2EHigh, log10EHigh    = 0x1.71547652b82fep+0, 0x1.bcb7b1526e50ep-2
	halfPiHigh, halfPiMiddle = 0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54
)

// formula returns a function of x and y, and all ones in the lanes for which it does not hold.
type formula func(x, y value) (result, irregular value)

// elementary writes a loop for each function, in the order of package simd's constants.
func elementary() {
	formulas := []formula{
		func(x, _ value) (value, value) { return exp(wide{copyOf(x), number(0)}) },
		logarithm(1, 0), logarithm(log2EHigh, math.Log2E-log2EHigh), logarithm(log10EHigh, math.Log10E-log10EHigh),
		sine(false), sine(true), power, angle, hypotenuse,
	}
	begin("elementary", "func("+binaryParams+") (sawIrregular bool)")
	dst, a, b, seen := stream{param("dst"), operand.U32(vectorBytes)}, stepped("a"), stepped("b"), repeated(0)
	loopsOf(vectorBytes/8, len(formulas), func(op int) {
		result, irregular := formulas[op](a.at(0), b.at(0))
		build.VORPD(irregular, seen, seen)
		build.VMOVUPD(or(result, irregular), dst.at(0)) // all ones is a NaN
	}, dst, a, b)
	end(seen)
}

func outside(x value, low, high float64) value {
	return or(holds(x, less, number(low)), holds(x, greater, number(high)))
}

func overFactorial(n int) float64 { return 1 / math.Round(math.Gamma(float64(n+1))) }
func alternating(i int) float64   { return float64(1 - i%2*2) }

// exp is 2^n * e^r, where r is within ln(2)/2 of zero.
func exp(x wide) (result, irregular value) {
	irregular = outside(x.high, -708, 709) // beyond which 2^n is no normal number
	n, exponent := nearest(x.high, math.Log2E)
	rest := wide{lessProduct(x.high, n, number(ln2High)), lessProduct(x.low, n, number(math.Ln2-ln2High))}
	r := add(rest.high, rest.low)
	curve := series(r, 12, func(i int) float64 { return overFactorial(i + 2) })
	line := exactSum(number(1), rest.high)
	result = add(line.high, plusProduct(add(line.low, rest.low), multiply(r, r), curve))
	return multiply(result, addWords(shiftLeft(exponent, 52), number(1))), irregular
}

// ln is k*ln(2) + ln(m), where m is within a factor of √2 of 1, and ln(m) = 2*atanh(s) for s = (m-1)/(m+1).
func ln(x value) wide {
	root := math.Float64bits(math.Sqrt2 / 2)
	moved := addWords(x, pattern(math.Float64bits(1)-root))
	k := subtract(or(shiftRight(moved, 52), number(1<<52)), number(1<<52+1023))
	m := addWords(and(moved, pattern(1<<52-1)), pattern(root))
	above, below := subtract(m, number(1)), add(m, number(1))
	belowLow, inverse := subtract(m, subtract(below, number(1))), divide(number(1), below)
	s := multiply(above, inverse)
	sLow := multiply(lessProduct(lessProduct(above, s, below), s, belowLow), inverse)
	z := multiply(s, s)
	sum := exactSum(multiply(k, number(ln2High)), add(s, s))
	low := plusProduct(plusProduct(sum.low, k, number(math.Ln2-ln2High)), plusProduct(sLow, sLow, z), number(2))
	curve := series(z, 11, func(i int) float64 { return 2 / float64(2*i+3) })
	return exactSum(sum.high, plusProduct(low, multiply(s, z), curve))
}

func notNormal(x value) value { return outside(x, 0x1p-1022, math.MaxFloat64) }

// logarithm scales ln by a wide constant. So it is exact at the powers of its base.
func logarithm(high, low float64) formula {
	return func(x, _ value) (result, irregular value) {
		natural := ln(x)
		if result = natural.high; high != 1 {
			scaled := natural.times(number(high))
			result = add(scaled.high, plusProduct(scaled.low, natural.high, number(low)))
		}
		return or(result, holds(x, unordered, x)), notNormal(x)
	}
}

// power leaves out whole exponents, whose results should be exact, and large ones, which magnify the error of ln.
func power(x, y value) (result, irregular value) {
	natural, missing := ln(x), holds(x, unordered, x)
	result, irregular = exp(wide{or(natural.high, missing), natural.low}.times(y))
	whole := build.YMM()
	build.VROUNDPD(operand.Imm(0), y, whole)
	return result, or(or(irregular, notNormal(x)), or(holds(y, equal, whole), holds(magnitude(y), greater, number(16))))
}

// sine takes away n quarter turns, which swap sine with cosine and change their signs. A cosine is a quarter turn ahead.
func sine(ahead bool) formula {
	return func(x, _ value) (result, irregular value) {
		n, turns := nearest(magnitude(x), 2/math.Pi)
		rough := lessProduct(magnitude(x), n, number(halfPiHigh))
		rest := wide{number(-halfPiMiddle), number(halfPiHigh + halfPiMiddle - math.Pi/2)}.times(n)
		reduced := exactSum(rough, rest.high)
		r, rLow := reduced.high, add(reduced.low, rest.low)
		z := multiply(r, r)
		odd := series(z, 8, func(i int) float64 { return -alternating(i) * overFactorial(2*i+3) })
		sin := add(r, plusProduct(rLow, multiply(r, z), odd))
		even := series(z, 7, func(i int) float64 { return alternating(i) * overFactorial(2*i+4) })
		parabola := exactSum(number(1), multiply(z, number(-0.5)))
		cos := add(parabola.high, plusProduct(lessProduct(parabola.low, r, rLow), multiply(z, z), even))
		if ahead {
			turns = addWords(turns, pattern(1))
		} else {
			sin, cos = xor(sin, signOf(x)), xor(cos, signOf(x))
		}
		return xor(pick(shiftLeft(turns, 63), cos, sin), signOf(shiftLeft(turns, 62))), holds(magnitude(x), greater, number(1<<20))
	}
}

// hypotenuse leaves out the sides whose squares are out of range, unless both are zero.
func hypotenuse(x, y value) (result, irregular value) {
	sum, root := add(multiply(x, x), multiply(y, y)), build.YMM()
	build.VSQRTPD(sum, root)
	return root, and(outside(sum, 1e-290, math.MaxFloat64), holds(add(magnitude(x), magnitude(y)), greater, number(0)))
}

// angle folds the point into the first octant, then turns it by the nearest of atan(0), atan(1/2) and atan(1).
func angle(y, x value) (result, irregular value) {
	steep := holds(magnitude(y), greater, magnitude(x))
	rise, run := pick(steep, magnitude(x), magnitude(y)), pick(steep, magnitude(y), magnitude(x))
	irregular = outside(run, 0x1p-900, 0x1p900)
	some, much := holds(rise, greater, multiply(run, number(0.25))), holds(rise, greater, multiply(run, number(0.72)))
	slope := pick(much, number(1), and(some, number(0.5)))
	turned := pick(much, number(math.Pi/4), and(some, number(math.Atan(0.5))))
	t := divide(lessProduct(rise, slope, run), plusProduct(run, slope, rise))
	z := multiply(t, t)
	curve := series(z, 13, func(i int) float64 { return -alternating(i) / float64(2*i+3) })
	result = add(turned, plusProduct(t, multiply(t, z), curve))
	result = pick(steep, subtract(number(math.Pi/2), result), result)
	result = pick(copyOf(x), subtract(number(math.Pi), result), result)
	return xor(result, signOf(copyOf(y))), irregular
}
