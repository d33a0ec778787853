package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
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
