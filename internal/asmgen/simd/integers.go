package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func subtractWords(a, b value) value { return apply(build.VPSUBQ, a, b) }
func exceeds(a, b value) value       { return apply(build.VPCMPGTQ, a, b) }

// integers adds, subtracts, or picks the least or the greatest.
func integers() {
	begin("integers", "func("+binaryParams+") (overflowed bool)")
	dst, a, b, seen := fixed("dst", 8), stepped("a"), stepped("b"), repeated(0)
	noteSign := func(v value) { build.VPOR(v, seen, seen) }
	operators := []func(x, y value) value{
		func(x, y value) value {
			sum := addWords(x, y)
			noteSign(and(xor(sum, x), xor(sum, y)))
			return sum
		},
		func(x, y value) value {
			difference := subtractWords(x, y)
			noteSign(and(xor(x, y), xor(x, difference)))
			return difference
		},
		func(x, y value) value { return pick(exceeds(x, y), y, x) },
		func(x, y value) value { return pick(exceeds(x, y), x, y) },
	}
	loops(len(operators), func(op int) {
		for i := range 8 {
			build.VMOVDQU(operators[op](a.load(i), b.load(i)), dst.vector(i))
		}
	}, dst, a, b)
	build.VPAND(pattern(1<<63), seen, seen)
	end(seen)
}

// smallToDoubles converts integers of up to 32 bits, as AVX2 has no instruction for those of 64.
// Moved to be positive, each becomes the low bits of a float64 whose last bit is worth 1.
func smallToDoubles() {
	const offset, carrier = 1 << 31, 1 << 52
	begin("smallToDoubles", "func("+unaryParams+") (sawLarge bool)")
	dst, a, seen := fixed("dst", 8), fixed("a", 8), repeated(0)
	move, exponent, excess := repeated(offset), repeated(math.Float64bits(carrier)), repeated(math.Float64bits(carrier+offset))
	loops(1, func(int) {
		for i := range 8 {
			moved := addWords(move, a.vector(i))
			build.VPOR(moved, seen, seen)
			build.VMOVDQU(subtract(or(moved, exponent), excess), dst.vector(i))
		}
	}, dst, a)
	build.VPAND(pattern(math.MaxUint32<<32), seen, seen)
	end(seen)
}

// runningSums takes words of 2^op bytes, and n counts bytes. From one vector to the next, only one addition waits.
func runningSums() {
	const laneBytes = vectorBytes / 2
	const lowToHigh, swapped = 0x08, 0x01 // of the lanes
	begin("runningSums", "func(op, "+unaryParams+")")
	dst, a, before := fixed("dst", 1), fixed("a", 1), repeated(0)
	additions := []instruction{build.VPADDB, build.VPADDW, build.VPADDD, build.VPADDQ}
	moveLanes := func(x value, how uint64) value {
		moved := build.YMM()
		build.VPERM2I128(operand.Imm(how), x, x, moved)
		return moved
	}
	loops(len(additions), func(op int) {
		width, plus := uint64(1)<<op, additions[op]
		var lastWord uint64 // the shuffle that repeats it through its lane
		for i := range uint64(8) {
			lastWord |= (laneBytes - width + i%width) << (8 * i)
		}
		var sums value = a.load(0)
		for by := width; by < laneBytes; by *= 2 {
			sums = apply(plus, sums, apply(three(build.VPSLLDQ), sums, operand.Imm(by)))
		}
		totals := apply(build.VPSHUFB, sums, pattern(lastWord))
		build.VMOVDQU(apply(plus, apply(plus, sums, moveLanes(totals, lowToHigh)), before), dst.vector(0))
		plus(apply(plus, totals, moveLanes(totals, swapped)), before, before)
	}, dst, a)
	end(nil)
}
