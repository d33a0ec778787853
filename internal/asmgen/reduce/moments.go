package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// partner is what each y of a kernel of moments is paired with.
type partner string

const (
	alone  partner = "moments"
	paired partner = "comoments"       // an x of the same width
	steady partner = "steadyComoments" // one float64 for the whole layer
)

// moments writes a kernel of reduce.AddLayers. It holds a vector of states in registers while it goes down the layers.
func moments(s instructionSet, f float, with partner) {
	name := fmt.Sprint(with, 8*f.bytes, s.suffix)
	build.TEXT(name, build.NOSPLIT, "func(ys, xs *byte, mask *uint8, n, stride, layers int, counts *int64, y0, x0, y, x, yy, xx, xy *float64)")
	build.Pragma("noescape")
	build.Doc(name + " adds some layers to the states of their first n cells.")
	ys, xs, mask, stride, layers := load("ys"), load("xs"), load("mask"), load("stride"), load("layers")
	at, row, layer, countDown := build.GP64(), build.GP64(), build.GP64(), s.counter()

	// each does something with the place of each of some states, unless the caller keeps none such.
	skips, held := 0, map[string]vector{}
	each := func(states []string, do func(place operand.Mem, v vector)) {
		for _, state := range states {
			base, skip := load(state), fmt.Sprint("skip", skips)
			skips++
			build.TESTQ(base, base)
			build.JZ(operand.LabelRef(skip))
			do(operand.Mem{Base: base, Index: at, Scale: 8}, held[state])
			build.Label(skip)
		}
	}
	fetch := func(place operand.Mem, v vector) { build.VMOVUPD(place, v) }
	save := func(place operand.Mem, v vector) { build.VMOVUPD(v, place) }
	centres, totals := []string{"y0", "x0"}, []string{"y", "yy", "x", "xx", "xy"}
	if with == alone {
		centres, totals = centres[:1], totals[:2]
	}
	all := append(centres, totals...)
	for _, state := range all {
		held[state] = s.zero()
	}

	build.XORQ(at, at)
	build.Label("cells")
	each(all, fetch)
	skipped := s.vector()
	build.VPBROADCASTQ(address("layers"), skipped)
	build.MOVQ(at, row)
	build.XORQ(layer, layer)

	build.Label("layer")
	y := s.doubles(f, operand.Mem{Base: ys, Index: row, Scale: f.bytes})
	x := y
	switch with {
	case paired:
		x = s.doubles(f, operand.Mem{Base: xs, Index: row, Scale: f.bytes})
	case steady:
		x = s.vector()
		build.VBROADCASTSD(operand.Mem{Base: xs, Index: layer, Scale: 8}, x)
	}
	taken := s.where(isNumber, y, x, nil)
	build.TESTQ(mask, mask)
	build.JZ(operand.LabelRef("unmasked"))
	s.restrict(taken, operand.Mem{Base: mask, Index: row, Scale: 1})
	build.Label("unmasked")
	first := s.where(isNaN, held["y0"], held["y0"], taken)
	s.jumpIfNone(first, "centred")
	for i, centre := range centres {
		s.replace(first, []vector{y, x}[i], held[centre])
	}
	each(centres, save)
	build.Label("centred")
	countDown(taken, skipped)
	for i, centre := range centres {
		s.distance(taken, held[centre], []vector{y, x}[i])
	}
	for _, total := range totals {
		factors := map[byte]vector{'y': y, 'x': x}
		term := factors[total[0]]
		if len(total) == 2 {
			term = s.vector()
			build.VMULPD(factors[total[0]], factors[total[1]], term)
		}
		build.VADDPD(term, held[total], held[total])
	}
	build.ADDQ(stride, row)
	build.INCQ(layer)
	build.CMPQ(layer, layers)
	build.JLT(operand.LabelRef("layer"))

	each(totals, save)
	s.jumpIfZero(skipped, "counted")
	place := operand.Mem{Base: load("counts"), Index: at, Scale: 8}
	counts := s.doubles(double(), place)
	build.VPSUBQ(skipped, counts, counts)
	save(place, counts)
	build.Label("counted")
	build.ADDQ(operand.Imm(uint64(s.lanes)), at)
	build.CMPQ(at, address("n"))
	build.JLT(operand.LabelRef("cells"))
	end()
}
