package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	maxCodeBits = 11
	// roundSymbols of the longest code fit the 57 bits that one load gives.
	roundSymbols = 5
)

type huffmanStream struct {
	next reg.GPVirtual // the address of a bit
	word reg.GPVirtual // the bits from that one down, at the top
	out  operand.Mem
}

func huffman() {
	build.TEXT("huffmanBMI2", build.NOSPLIT, "func(dst, src []byte, table *[2][2048]byte, next *[4]int, stride, rounds int)")
	build.Pragma("noescape")
	build.Doc("huffmanBMI2 decodes five symbols of four streams in each round, to places a stride apart in dst, which must",
		"have room. It moves each stream's next bit down, and stops early if one is within the first 7 bytes of src.")
	floor := build.Load(build.Param("src").Base(), build.GP64())
	build.SHLQ(operand.Imm(3), floor)
	start := spill(floor)
	build.ADDQ(operand.Imm(7*8), floor)
	least := spill(floor)
	rounds := spill(build.Load(build.Param("rounds"), build.GP64()))

	out, table := build.Load(build.Param("dst").Base(), build.GP64()), build.Load(build.Param("table"), build.GP64())
	stride, threeStrides := build.Load(build.Param("stride"), build.GP64()), build.GP64()
	build.LEAQ(at(stride, 0).Idx(stride, 2), threeStrides)
	var streams []huffmanStream
	next := build.Load(build.Param("next"), build.GP64())
	for i, place := range []operand.Mem{at(out, 0), sum(out, stride, 0), at(out, 0).Idx(stride, 2), sum(out, threeStrides, 0)} {
		streams = append(streams, huffmanStream{build.GP64(), build.GP64(), place})
		build.MOVQ(at(next, 8*i), streams[i].next)
		build.ADDQ(start, streams[i].next)
	}

	build.Label("round")
	build.DECQ(rounds)
	build.JS(label("done"))
	for _, s := range streams {
		s.refill(least)
	}
	for i := range roundSymbols {
		for _, s := range streams {
			s.decode(table, i)
		}
	}
	build.ADDQ(operand.Imm(roundSymbols), out)
	build.JMP(label("round"))

	build.Label("done")
	next = build.Load(build.Param("next"), build.GP64())
	for i, s := range streams {
		build.SUBQ(start, s.next)
		build.MOVQ(s.next, at(next, 8*i))
	}
	build.RET()
}

func (s huffmanStream) refill(least operand.Mem) {
	build.CMPQ(s.next, least)
	build.JLT(label("done"))
	read := build.GP64()
	build.MOVQ(s.next, s.word)
	build.SHRQ(operand.Imm(3), s.word)
	build.MOVL(operand.U32(7), read.As32())
	build.ANDNL(read.As32(), s.next.As32(), read.As32())
	build.SHLXQ(read, at(s.word, -7), s.word)
}

func (s huffmanStream) decode(table reg.Register, i int) {
	code, length := build.GP64(), build.GP64()
	build.MOVQ(s.word, code)
	build.SHRQ(operand.Imm(64-maxCodeBits), code)
	build.MOVBLZX(sum(table, code, 0), length.As32())
	if i < roundSymbols-1 {
		build.SHLXQ(length, s.word, s.word)
	}
	build.SUBQ(length, s.next)
	build.MOVBLZX(sum(table, code, 1<<maxCodeBits), code.As32())
	build.MOVB(code.As8(), s.out.Offset(i))
}
