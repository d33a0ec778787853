package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels here take pairs: their values are y, and xs holds x.

// distances returns those of four pairs from a centre, or zeros for a pair that does not count, and all ones for those that do.
func (k *kernel) distances(xs reg.Register, offset int, y0, x0 operand.Op) (y, x, valid vector) {
	y, x, valid = k.read(double(), offset), fetch(k.cell(xs, 8, offset)), build.YMM()
	build.VCMPPD(operand.Imm(isNumber), x, y, valid)
	build.VSUBPD(y0, y, y)
	build.VSUBPD(x0, x, x)
	build.VANDPD(valid, y, y)
	build.VANDPD(valid, x, x)
	return y, x, valid
}

func product(a, b vector) vector {
	v := build.YMM()
	build.VMULPD(b, a, v)
	return v
}

func products() {
	k := begin(double(), double(), "products", "counts pairs, and adds up their distances from a centre and the products of those.",
		"xs *float64, y0, x0, unit float64, sums *[6][4]float64")
	xs, y0, x0, unit, sums := load("xs"), double().broadcast("y0"), double().broadcast("x0"), double().broadcast("unit"), several(6, zero)
	k.loop(4, func() {
		y, x, valid := k.distances(xs, 0, y0, x0)
		build.VANDPD(unit, valid, valid)
		for i, term := range []vector{valid, y, x} {
			build.VADDPD(term, sums[i], sums[i])
		}
		for i, factors := range [][2]vector{{y, y}, {x, x}, {x, y}} {
			build.VADDPD(product(factors[0], factors[1]), sums[3+i], sums[3+i])
		}
	})
	out := load("sums")
	for i, sum := range sums {
		build.VMOVUPS(sum, operand.Mem{Base: out, Disp: i * vectorBytes})
	}
	end()
}

func comomentsEach() {
	k := begin(double(), double(), "comomentsEach", "takes a step of Welford's method for each pair.",
		"xs *float64, unit float64, counts, yMeans, xMeans, yy, xx, xy *float64")
	xs, unit := load("xs"), double().broadcast("unit")
	counts, yMeans, xMeans, yy, xx, xy := load("counts"), load("yMeans"), load("xMeans"), load("yy"), load("xx"), load("xy")
	k.loop(4, func() {
		state := func(of reg.Register) operand.Mem { return k.cell(of, 8, 0) }
		y, x, valid := k.distances(xs, 0, state(yMeans), state(xMeans))
		held, share := fetch(state(counts)), build.YMM()
		build.VADDPD(unit, held, share)
		build.VDIVPD(share, unit, share)
		weight := product(held, share)
		build.VANDPD(unit, valid, valid)
		increase(state(counts), valid)
		increase(state(yMeans), product(y, share))
		increase(state(xMeans), product(x, share))
		increase(state(yy), product(product(weight, y), y))
		increase(state(xx), product(product(weight, x), x))
		increase(state(xy), product(product(weight, x), y))
	})
	end()
}
