// Command keys generates the AVX2 and AVX-512 kernels of internal/data/keys.
//
// Each holds a window of the slots in registers. Neighbouring cells have similar
// values, so it seldom needs a gather, which is far slower.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../data/keys/kernels_amd64.s -stubs ../../data/keys/kernels_amd64.go -pkg keys

const (
	lanes = 8
	// Comparisons of floats.
	equal, isNaN = 0, 3
)

// converter loads eight floats. It returns them as int32, then all ones
// in the lanes where that is exact, and all ones in those that are NaN.
type converter func(values, at reg.Register) (whole, exact, null reg.VecVirtual)

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	lookup(32, singles)
	lookup(64, doubles)
	lookupWide("Float32", wideSingles)
	lookupWide("Float64", wideDoubles)
	lookupWide("Int64", wideIntegers)
	build.Generate()
}

func singles(values, at reg.Register) (whole, exact, null reg.VecVirtual) {
	v, whole, exact, null := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.VMOVUPS(operand.Mem{Base: values, Index: at, Scale: 4}, v)
	build.VCVTTPS2DQ(v, whole)
	build.VCVTDQ2PS(whole, exact)
	build.VCMPPS(operand.Imm(equal), v, exact, exact)
	build.VCMPPS(operand.Imm(isNaN), v, v, null)
	return whole, exact, null
}

func doubles(values, at reg.Register) (whole, exact, null reg.VecVirtual) {
	var wholes, exacts, nulls [2]reg.VecVirtual
	for half := range 2 {
		v := build.YMM()
		wholes[half], exacts[half], nulls[half] = build.YMM(), build.YMM(), build.YMM()
		build.VMOVUPD(operand.Mem{Base: values, Index: at, Scale: 8, Disp: 32 * half}, v)
		build.VCVTTPD2DQY(v, wholes[half].AsX())
		build.VCVTDQ2PD(wholes[half].AsX(), exacts[half])
		build.VCMPPD(operand.Imm(equal), v, exacts[half], exacts[half])
		build.VCMPPD(operand.Imm(isNaN), v, v, nulls[half])
	}
	build.VINSERTI128(operand.Imm(1), wholes[1].AsX(), wholes[0], wholes[0])
	return wholes[0], narrow(exacts), narrow(nulls)
}

// narrow joins two comparisons of float64s into one with 32-bit lanes.
func narrow(halves [2]reg.VecVirtual) reg.VecVirtual {
	build.VSHUFPS(operand.Imm(0b10_00_10_00), halves[1], halves[0], halves[0])
	build.VPERMQ(operand.Imm(0b11_01_10_00), halves[0], halves[0])
	return halves[0]
}

func broadcast(param string) reg.VecVirtual {
	v := build.YMM()
	build.VMOVD(build.Load(build.Param(param), build.GP32()), v.AsX())
	build.VPBROADCASTD(v.AsX(), v)
	return v
}

// startAround makes a slot the start of a window around it, or as near as the table's ends allow.
func startAround(slot reg.GPVirtual, size uint64, last reg.Register) {
	limit := build.GP32()
	build.MOVL(last, limit)
	build.SUBL(operand.Imm(size-1), limit)
	build.SUBL(operand.Imm(size/2), slot.As32())
	build.CMPL(slot.As32(), limit)
	build.CMOVLGT(limit, slot.As32())
	build.XORL(limit, limit)
	build.CMPL(slot.As32(), limit)
	build.CMOVLLT(limit, slot.As32())
}

func lookup(width int, convert converter) {
	name := fmt.Sprintf("lookup%dAVX2", width)
	build.TEXT(name, build.NOSPLIT, fmt.Sprintf("func(values *float%d, ids *int32, n int, slots *int32, base, last, null int32) int", width))
	build.Pragma("noescape")
	build.Doc(name+" numbers n values, eight at a time. It stops at the first eight that have an absent one, and returns its place.",
		"It needs 8 slots or more.")
	load := func(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }
	values, ids, n, slots, at := load("values"), load("ids"), load("n"), load("slots"), build.GP64()
	base, last, nullID := broadcast("base"), broadcast("last"), broadcast("null")
	middle, start, held, absent, lastHeld := build.GP64(), build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.XORQ(at, at)
	build.VMOVDQU(base, start)
	build.VMOVDQU(operand.Mem{Base: slots}, held)
	build.VPCMPEQD(absent, absent, absent) // -1
	build.VPSRLD(operand.Imm(32-3), absent, lastHeld)

	build.Label("loop")
	whole, exact, null := convert(values, at)
	place, inside, found, missed := build.YMM(), build.YMM(), build.YMM(), build.GP32()
	within := func(first, last reg.VecVirtual) {
		build.VPSUBD(first, whole, place)
		build.VPMINUD(last, place, inside)
		build.VPCMPEQD(place, inside, inside)
		build.VPAND(exact, inside, inside)
	}
	within(start, lastHeld)
	build.VPERMD(held, place, found)
	build.VBLENDVPS(null, nullID, absent, place)
	build.VBLENDVPS(inside, found, place, found)
	build.VMOVMSKPS(found, missed)
	build.TESTL(missed, missed)
	build.JNZ(operand.LabelRef("outside"))
	build.Label("store")
	build.VMOVDQU(found, operand.Mem{Base: ids, Index: at, Scale: 4})
	build.ADDQ(operand.Imm(lanes), at)
	build.CMPQ(at, n)
	build.JLT(operand.LabelRef("loop"))
	build.JMP(operand.LabelRef("done"))

	build.Label("outside")
	within(base, last)
	build.VPEXTRD(operand.Imm(3), place.AsX(), middle.As32())
	startAround(middle, lanes, build.Load(build.Param("last"), build.GP32()))
	build.VMOVD(middle.As32(), start.AsX())
	build.VPBROADCASTD(start.AsX(), start)
	build.VPADDD(base, start, start)
	build.VMOVDQU(operand.Mem{Base: slots, Index: middle, Scale: 4}, held)
	build.VPGATHERDD(inside, operand.Mem{Base: slots, Index: place, Scale: 4}, found)
	build.VMOVMSKPS(found, missed)
	build.TESTL(missed, missed)
	build.JZ(operand.LabelRef("store"))

	build.Label("done")
	build.Store(at, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}
