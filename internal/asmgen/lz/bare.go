package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ravelsql/ravel/internal/asmgen/internal/tables"
)

// The steps here do a bare match, which has no literals before it. They leave any other sequence to the label of that name.

const (
	longestBare = 2 * vectorBytes
	// longestPeriod is that of a run of one float32.
	longestPeriod = 4
)

// shortMatch does a short match that has no literals, as most are in a plane of noisy digits. The
// next token's place is then known without this one's value, so the processor overlaps many of them.
func (k *kernel) shortMatch(token reg.GPVirtual) {
	build.MOVBLZX(at(k.src.place, 0), token.As32())
	build.CMPL(token.As32(), operand.Imm(laneBytes-minMatch))
	build.JHI(label("sequence"))
	build.MOVWLZX(at(k.src.place, 1), k.distance.As32())
	build.LEAQ(at(token, minMatch), k.length)
	build.CMPQ(k.distance, k.length)
	build.JLT(label("sequence"))
	k.findMatch(k.dst.place)
	build.VMOVDQU(at(k.from, 0), k.v.AsX())
	build.VMOVDQU(k.v.AsX(), at(k.dst.place, 0))
	build.ADDQ(operand.Imm(3), k.src.place)
	build.ADDQ(k.length, k.dst.place)
}

// shortPeriods has a row of shuffles for each period, which repeat it. Those of period 0 give zeros, and a row of zeros ends the table.
func shortPeriods() operand.Mem {
	var table [(longestPeriod + 2) * longestBare]byte
	for i := range longestBare {
		table[i] = 0x80
		for period := 1; period <= longestPeriod; period++ {
			table[period*longestBare+i] = byte(i % period)
		}
	}
	return tables.Of("shortPeriods", table[:])
}

// bareMatch does one of up to two vectors. In a plane of smooth digits, runs and copies of all lengths come in no order
// that can be predicted. So it does not branch: it makes both a run and a copy, of which one is zeros.
func (k *kernel) bareMatch(token reg.GPVirtual, periods operand.Mem) {
	period, source, zeros := build.GP64(), build.GP64(), build.GP64()
	build.MOVBLZX(at(k.src.place, 0), token.As32())
	build.MOVWLZX(at(k.src.place, 1), k.distance.As32())
	build.MOVBLZX(at(k.src.place, 3), k.length.As32())
	build.LEAQ(at(k.src.place, 4), k.next)
	build.XORL(period.As32(), period.As32())
	build.CMPL(token.As32(), operand.Imm(extended))
	build.JHI(label("sequence"))
	build.CMOVLCS(period.As32(), k.length.As32())
	build.SBBQ(operand.Imm(0), k.next)
	build.LEAQ(sum(k.length, token, minMatch), k.length)
	build.CMPL(k.length.As32(), operand.Imm(longestBare))
	build.JHI(label("sequence"))
	build.TESTL(k.distance.As32(), k.distance.As32())
	build.JZ(label("done"))
	k.findMatch(k.dst.place)

	const zerosAt = (longestPeriod + 1) * longestBare
	build.LEAQ(periods.Offset(zerosAt), zeros)
	build.MOVQ(k.from, source)
	build.CMPL(k.distance.As32(), k.length.As32())
	build.CMOVLCS(k.distance.As32(), period.As32())
	build.CMOVQCS(zeros, source)
	build.CMPL(period.As32(), operand.Imm(longestPeriod))
	build.JHI(label("sequence"))

	build.IMUL3L(operand.Imm(longestBare), period.As32(), period.As32())
	build.VPBROADCASTD(at(k.from, 0), k.v)
	halves := []reg.VecVirtual{build.YMM(), build.YMM()}
	for i, half := range halves {
		build.VPSHUFB(sum(zeros, period, i*vectorBytes-zerosAt), k.v, half)
		build.VPOR(at(source, i*vectorBytes), half, half)
	}
	for i, half := range halves {
		build.VMOVDQU(half, at(k.dst.place, i*vectorBytes))
	}
	build.MOVQ(k.next, k.src.place)
	build.ADDQ(k.length, k.dst.place)
}
