package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// copyShort checks a sequence against all three bounds, and copies it if it is short.
// It leaves k.word at the source of the match.
func (k *sequenceKernel) copyShort() {
	end, from := k.end, k.word
	build.LEAQ(sum(k.literal, k.literals, 0), end)
	build.CMPQ(end, k.literalsEnd)
	build.JGT(label("leave"))
	build.LEAQ(sum(k.out, k.literals, 0), from)
	build.LEAQ(sum(from, k.length, 0), end)
	build.CMPQ(end, k.dstLimit)
	build.JGT(label("leave"))
	build.SUBQ(k.offset, from)
	build.CMPQ(from, k.dstStart)
	build.JLT(label("leave"))

	build.VMOVDQU(at(k.literal, 0), k.v.AsX())
	build.VMOVDQU(k.v.AsX(), at(k.out, 0))
	build.CMPL(k.literals.As32(), operand.Imm(laneBytes))
	build.JHI(label("long_literals"))
	build.Label("match")
	build.ADDQ(k.literals, k.literal)
	build.CMPL(k.offset.As32(), k.length.As32())
	build.JCS(label("overlap"))
	build.VMOVDQU(at(from, 0), k.v.AsX())
	build.VMOVDQU(k.v.AsX(), sum(k.out, k.literals, 0))
	build.CMPL(k.length.As32(), operand.Imm(laneBytes))
	build.JHI(label("long_match"))
	build.MOVQ(end, k.out)
}

func (k *sequenceKernel) copyLong(periods operand.Mem) {
	from := k.word
	build.Label("long_literals")
	done := build.GP64()
	build.MOVL(operand.U32(laneBytes), done.As32())
	build.Label("more_literals")
	k.copyVectors(sum(k.out, done, 0), sum(k.literal, done, 0))
	build.ADDQ(operand.Imm(margin), done)
	build.CMPQ(done, k.literals)
	build.JLT(label("more_literals"))
	build.JMP(label("match"))

	build.Label("long_match")
	build.LEAQ(sum(k.out, k.literals, laneBytes), k.out)
	build.ADDQ(operand.Imm(laneBytes), from)
	build.Label("far")
	k.copyVectors(at(k.out, 0), at(from, 0))
	build.ADDQ(operand.Imm(margin), from)
	build.ADDQ(operand.Imm(margin), k.out)
	k.repeatToEnd("far")

	build.Label("overlap")
	build.ADDQ(k.literals, k.out)
	build.CMPL(k.offset.As32(), operand.Imm(vectorBytes))
	build.JHI(label("far"))
	k.repeatPeriod(periods, from)
}

// copyVectors copies two at a time, so that most lengths take the same branches.
func (k *sequenceKernel) copyVectors(to, from operand.Mem) {
	for _, offset := range []int{0, vectorBytes} {
		build.VMOVDQU(from.Offset(offset), k.v)
		build.VMOVDQU(k.v, to.Offset(offset))
	}
}

func (k *sequenceKernel) repeatToEnd(loop string) {
	build.CMPQ(k.out, k.end)
	build.JLT(label(loop))
	build.MOVQ(k.end, k.out)
	build.JMP(label("next"))
}

// repeatPeriod stores one vector again and again, whole periods apart.
func (k *sequenceKernel) repeatPeriod(periods operand.Mem, from reg.Register) {
	build.TESTL(k.offset.As32(), k.offset.As32())
	build.JZ(label("no_offset"))
	build.CMPL(k.offset.As32(), operand.Imm(laneBytes))
	build.JHI(label("wide_period"))
	table, row := build.GP64(), build.GP64()
	build.LEAQ(periods, table)
	build.IMUL3Q(operand.Imm(vectorBytes), k.offset, row)
	build.VBROADCASTI128(at(from, 0), k.v)
	build.VPSHUFB(sum(table, row, 0), k.v, k.v)
	build.MOVBLZX(sum(table, k.offset, 0), k.offset.As32())
	build.JMP(label("repeat"))
	build.Label("wide_period")
	build.VMOVDQU(at(from, 0), k.v)
	build.Label("repeat")
	for range 2 {
		build.VMOVDQU(k.v, at(k.out, 0))
		build.ADDQ(k.offset, k.out)
	}
	k.repeatToEnd("repeat")

	build.Label("no_offset")
	build.SUBQ(k.literals, k.out)
	build.SUBQ(k.literals, k.literal)
	build.JMP(label("leave"))
}
