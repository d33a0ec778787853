package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	wideLanes   = 16
	windowSlots = 2 * wideLanes
	// Comparisons of integers.
	below, notAbove = 1, 2
)

// slotter returns a function that loads sixteen values as slots. One that is no whole number, or too far
// from base, gives a slot of 2³¹ or more. The function also returns the lanes that are NULL.
type slotter func(base reg.Register) func(values, at reg.Register) (slots reg.VecVirtual, null reg.OpmaskVirtual)

func spread32(scalar reg.Register) reg.VecVirtual {
	v := build.ZMM()
	build.VPBROADCASTD(scalar.(reg.GP).As32(), v)
	return v
}

func constant32(value uint32) reg.VecVirtual {
	scalar := build.GP32()
	build.MOVL(operand.U32(value), scalar)
	return spread32(scalar)
}

// exactSlots returns whole less base in the exact lanes, and none in the others.
func exactSlots(whole, base, none reg.VecVirtual, exact reg.OpmaskVirtual) reg.VecVirtual {
	build.VPSUBD(base, whole, whole)
	build.VPBLENDMD(whole, none, exact, whole)
	return whole
}

func wideSingles(base reg.Register) func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
	bases, none := spread32(base), constant32(1<<31)
	return func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
		v, whole, back, exact, null := build.ZMM(), build.ZMM(), build.ZMM(), build.K(), build.K()
		build.VMOVUPS(operand.Mem{Base: values, Index: at, Scale: 4}, v)
		build.VCVTTPS2DQ(v, whole)
		build.VCVTDQ2PS(whole, back)
		build.VCMPPS(operand.Imm(equal), v, back, exact)
		build.VCMPPS(operand.Imm(isNaN), v, v, null)
		return exactSlots(whole, bases, none, exact), null
	}
}

func wideDoubles(base reg.Register) func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
	bases, none := spread32(base), constant32(1<<31)
	return func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
		var wholes [2]reg.VecVirtual
		var exacts, nulls [2]reg.OpmaskVirtual
		for half := range 2 {
			v, back := build.ZMM(), build.ZMM()
			wholes[half], exacts[half], nulls[half] = build.ZMM(), build.K(), build.K()
			build.VMOVUPD(operand.Mem{Base: values, Index: at, Scale: 8, Disp: 64 * half}, v)
			build.VCVTTPD2DQ(v, wholes[half].AsY())
			build.VCVTDQ2PD(wholes[half].AsY(), back)
			build.VCMPPD(operand.Imm(equal), v, back, exacts[half])
			build.VCMPPD(operand.Imm(isNaN), v, v, nulls[half])
		}
		build.KUNPCKBW(exacts[0], exacts[1], exacts[0])
		build.KUNPCKBW(nulls[0], nulls[1], nulls[0])
		return exactSlots(join(wholes), bases, none, exacts[0]), nulls[0]
	}
}

func wideIntegers(base reg.Register) func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
	bases, null := build.ZMM(), build.K()
	build.VPBROADCASTQ(base, bases)
	build.KXORW(null, null, null)
	return func(values, at reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
		var halves [2]reg.VecVirtual
		for half := range 2 {
			v := build.ZMM()
			build.VMOVDQU64(operand.Mem{Base: values, Index: at, Scale: 8, Disp: 64 * half}, v)
			build.VPSUBQ(bases, v, v)
			build.VPMOVUSQD(v, v.AsY())
			halves[half] = v
		}
		return join(halves), null
	}
}

func join(halves [2]reg.VecVirtual) reg.VecVirtual {
	build.VINSERTI64X4(operand.Imm(1), halves[1].AsY(), halves[0], halves[0])
	return halves[0]
}

// window is the slots from start.
type window struct{ start, low, high reg.VecVirtual }

func (w window) centre(slot reg.GPVirtual, slots, last reg.Register) {
	startAround(slot, windowSlots, last)
	build.VPBROADCASTD(slot.As32(), w.start)
	build.VMOVDQU32(operand.Mem{Base: slots, Index: slot, Scale: 4}, w.low)
	build.VMOVDQU32(operand.Mem{Base: slots, Index: slot, Scale: 4, Disp: 4 * wideLanes}, w.high)
}

func lookupWide(kind string, slotsOf slotter) {
	name := "lookup" + kind + "Wide"
	build.TEXT(name, build.NOSPLIT, fmt.Sprintf("func(values *%s, ids *int32, n int, slots *int32, base int64, last, null int32) int", strings.ToLower(kind)))
	build.Pragma("noescape")
	build.Doc(name + " is lookup32AVX2 for sixteen values at a time. It needs 32 slots or more.")
	load := func(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }
	values, ids, n, slots, at, middle := load("values"), load("ids"), load("n"), load("slots"), build.GP64(), build.GP64()
	last, read := build.Load(build.Param("last"), build.GP32()), slotsOf(load("base"))
	lasts, nullID := spread32(last), spread32(build.Load(build.Param("null"), build.GP32()))
	absent, size := constant32(1<<31), constant32(windowSlots)
	w := window{build.ZMM(), build.ZMM(), build.ZMM()}
	build.XORQ(at, at)
	build.XORQ(middle, middle)
	w.centre(middle, slots, last)

	build.Label("loop")
	slot, null := read(values, at)
	found, place, known, missed := build.ZMM(), build.ZMM(), build.K(), build.K()
	build.VPBLENDMD(nullID, absent, null, found)
	build.VPSUBD(w.start, slot, place)
	build.VPCMPUD(operand.Imm(below), size, place, known)
	build.VPERMI2D(w.high, w.low, place)
	build.VMOVDQA32(place, known, found)
	build.VPMOVD2M(found, missed)
	build.KORTESTW(missed, missed)
	build.JNZ(operand.LabelRef("outside"))
	build.Label("store")
	build.VMOVDQU32(found, operand.Mem{Base: ids, Index: at, Scale: 4})
	build.ADDQ(operand.Imm(wideLanes), at)
	build.CMPQ(at, n)
	build.JLT(operand.LabelRef("loop"))
	build.JMP(operand.LabelRef("done"))

	build.Label("outside")
	build.VPCOMPRESSD_Z(slot, missed, place)
	build.VMOVD(place.AsX(), middle.As32())
	w.centre(middle, slots, last)
	build.VPCMPUD(operand.Imm(notAbove), lasts, slot, known)
	build.VPGATHERDD(operand.Mem{Base: slots, Index: slot, Scale: 4}, known, found)
	build.VPMOVD2M(found, missed)
	build.KORTESTW(missed, missed)
	build.JZ(operand.LabelRef("store"))

	build.Label("done")
	build.Store(at, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}
