package main

import (
	"math"
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The functions here write formulas on four float64s. Each returns a new register, and leaves its operands alone.

// value is a register, or a constant in memory.
type value = operand.Op

// pool holds the constants, a whole vector for each.
type pool struct {
	table  operand.Mem
	places map[uint64]int
	order  []uint64
}

var constants = pool{table: operand.NewDataAddr(operand.NewStaticSymbol("constants"), 0), places: map[uint64]int{}}

func pattern(word uint64) value {
	if _, known := constants.places[word]; !known {
		constants.places[word], constants.order = len(constants.order), append(constants.order, word)
	}
	return constants.table.Offset(vectorBytes * constants.places[word])
}

func number(x float64) value { return pattern(math.Float64bits(x)) }

func (p *pool) write() {
	build.GLOBL("constants", build.RODATA|build.NOPTR)
	for i, word := range p.order {
		for lane := 0; lane < vectorBytes; lane += 8 {
			build.DATA(i*vectorBytes+lane, operand.U64(word))
		}
	}
}

func copyOf(x value) value {
	v := build.YMM()
	build.VMOVUPD(x, v)
	return v
}

func inRegister(x value) value {
	if operand.IsMem(x) {
		return copyOf(x)
	}
	return x
}

func apply(op instruction, a, b value) value {
	v := build.YMM()
	op(b, inRegister(a), v)
	return v
}

func add(a, b value) value      { return apply(build.VADDPD, a, b) }
func subtract(a, b value) value { return apply(build.VSUBPD, a, b) }
func multiply(a, b value) value { return apply(build.VMULPD, a, b) }
func divide(a, b value) value   { return apply(build.VDIVPD, a, b) }
func and(a, b value) value      { return apply(build.VANDPD, a, b) }
func or(a, b value) value       { return apply(build.VORPD, a, b) }
func xor(a, b value) value      { return apply(build.VXORPD, a, b) }
func addWords(a, b value) value { return apply(build.VPADDQ, a, b) }
func signOf(x value) value      { return and(x, pattern(1<<63)) }
func magnitude(x value) value   { return and(x, pattern(1<<63-1)) }

func shiftLeft(x value, by uint64) value  { return apply(build.VPSLLQ, x, operand.Imm(by)) }
func shiftRight(x value, by uint64) value { return apply(build.VPSRLQ, x, operand.Imm(by)) }

// plusProduct is c + a*b, rounded once.
func plusProduct(c, a, b value) value {
	v := copyOf(c)
	build.VFMADD231PD(b, a, v)
	return v
}

// lessProduct is c - a*b, rounded once.
func lessProduct(c, a, b value) value {
	v := copyOf(c)
	build.VFNMADD231PD(b, a, v)
	return v
}

// holds returns all ones in the lanes where a predicate of VCMPPD is true.
func holds(a value, predicate uint64, b value) value {
	v := build.YMM()
	build.VCMPPD(operand.Imm(predicate), b, inRegister(a), v)
	return v
}

// pick goes by the sign bit of each lane of a mask.
func pick(mask, ifSet, ifClear value) value {
	v := build.YMM()
	build.VBLENDVPD(mask, ifSet, inRegister(ifClear), v)
	return v
}

// series is the sum of term(i) * x^i for i below n, by Estrin's scheme, whose steps overlap.
func series(x value, n int, term func(i int) float64) value {
	squares := []value{x}
	var part func(first, n int) value
	part = func(first, n int) value {
		if n == 1 {
			return number(term(first))
		}
		level := bits.Len(uint(n-1)) - 1
		for len(squares) <= level {
			squares = append(squares, multiply(squares[len(squares)-1], squares[len(squares)-1]))
		}
		high := part(first+1<<level, n-1<<level)
		return plusProduct(part(first, 1<<level), squares[level], high)
	}
	return part(0, n)
}

// wide is a number to about twice the precision: the sum of a float64 and a far smaller one.
type wide struct{ high, low value }

// exactSum needs a to be a multiple of the last bit of b, as it is if it is the larger.
func exactSum(a, b value) wide {
	sum := add(a, b)
	return wide{sum, add(subtract(a, sum), b)}
}

func (w wide) times(factor value) wide {
	w = wide{inRegister(w.high), inRegister(w.low)}
	product := multiply(w.high, factor)
	rounding := copyOf(product)
	build.VFMSUB231PD(factor, w.high, rounding)
	return wide{product, plusProduct(rounding, w.low, factor)}
}

// shifter, added to a number below 2^51, leaves the nearest integer in the low bits of the sum.
const shifter = 3 << 51

// nearest rounds x*scale. It returns that as a float, and in the low bits of another.
func nearest(x value, scale float64) (whole, lowBits value) {
	lowBits = plusProduct(number(shifter), x, number(scale))
	return subtract(lowBits, number(shifter)), lowBits
}
