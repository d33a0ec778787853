package main

import (
	"encoding/binary"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ravelsql/ravel/internal/asmgen/internal/tables"
)

// The tables, and the fields of their entries.
const (
	literalLengths, offsets, matchLengths = 0, 1, 2
	tableBytes                            = 512 * 8

	stateBits, extraBits, nextState, baseValue = 0, 1, 2, 4
)

const (
	// newOffset is the least value that is no repeat. The tables add 1 to the format's values
	// from 4 on, which leaves 4 for the repeat 3 of a sequence without literals.
	newOffset = 5
	// margin is the most that a copy writes past its end.
	margin = 2 * vectorBytes
)

type sequenceKernel struct {
	tables, left reg.Register
	states       [3]reg.GPVirtual
	// The low `held` bits of the 8 bytes at `in` are unread, and word has only those.
	in, held, word reg.GPVirtual
	out, literal   reg.GPVirtual
	// The sequence, and where its output ends.
	literals, length, offset, end reg.GPVirtual
	recent, v                     reg.VecVirtual

	moves                                                    operand.Mem
	srcStart, dstStart, dstLimit, literalsStart, literalsEnd operand.Mem
}

func sequences() {
	periods, moves := tables.PeriodMasks(), recentMoves()
	build.TEXT("sequencesAVX2", build.NOSPLIT, `func(dst, literals, src []byte, tables *[3][512]uint64,
		p *struct{ in, held, out, literal, left int; states [3]int; recent [4]uint32 }) (literalLength, matchLength int)`)
	build.Pragma("noescape")
	build.Doc("sequencesAVX2 decodes and copies p.left sequences, at least one. It stops early if src runs out, or",
		"at a sequence that is invalid or near the end of dst: it returns that one, decoded but not copied.",
		"It reads up to 64 bytes past the end of literals.")
	k := &sequenceKernel{
		states: [3]reg.GPVirtual{build.GP64(), build.GP64(), build.GP64()},
		in:     build.GP64(), held: build.GP64(), word: build.GP64(), out: build.GP64(), literal: build.GP64(),
		literals: build.GP64(), length: build.GP64(), offset: build.GP64(), end: build.GP64(),
		recent: build.XMM(), v: build.YMM(),
	}
	k.enter(moves)

	build.Label("loop")
	k.decode()
	k.copyShort()
	build.Label("next")
	build.TESTQ(k.left, k.left)
	build.JNE(label("loop"))
	build.Label("done")
	build.XORL(k.literals.As32(), k.literals.As32())
	build.XORL(k.length.As32(), k.length.As32())
	build.Label("leave")
	k.leave()

	k.longLengths()
	k.copyLong(periods)
}

// places are the fields of p that the kernel holds as addresses.
func (k *sequenceKernel) places(each func(field string, address reg.Register, start operand.Mem)) {
	each("in", k.in, k.srcStart)
	each("out", k.out, k.dstStart)
	each("literal", k.literal, k.literalsStart)
}

func (k *sequenceKernel) enter(moves operand.Mem) {
	k.moves = build.AllocLocal(newOffset * vectorBytes)
	for i := range newOffset {
		build.VMOVDQU(moves.Offset(i*vectorBytes), k.v)
		build.VMOVDQU(k.v, k.moves.Offset(i*vectorBytes))
	}
	k.srcStart = spill(build.Load(build.Param("src").Base(), build.GP64()))
	k.dstStart, k.dstLimit = bounds("dst", margin)
	k.literalsStart, k.literalsEnd = bounds("literals", 0)
	k.tables = build.Load(build.Param("tables"), build.GP64())
	p := build.Dereference(build.Param("p"))
	k.places(func(field string, address reg.Register, start operand.Mem) {
		build.Load(p.Field(field), address)
		build.ADDQ(start, address)
	})
	build.Load(p.Field("held"), k.held)
	k.left = build.Load(p.Field("left"), build.GP64())
	for i, state := range k.states {
		build.Load(p.Field("states").Index(i), state)
	}
	build.VMOVDQU(address(p.Field("recent").Index(0)), k.recent)
}

func (k *sequenceKernel) leave() {
	build.Store(k.literals, build.ReturnIndex(0))
	build.Store(k.length, build.ReturnIndex(1))
	p := build.Dereference(build.Param("p"))
	k.places(func(field string, address reg.Register, start operand.Mem) {
		build.SUBQ(start, address)
		build.Store(address, p.Field(field))
	})
	build.Store(k.held, p.Field("held"))
	build.Store(k.left, p.Field("left"))
	for i, state := range k.states {
		build.Store(state, p.Field("states").Index(i))
	}
	build.VMOVDQU(k.recent, address(p.Field("recent").Index(0)))
	build.VZEROUPPER()
	build.RET()
}

func (k *sequenceKernel) entry(table, field int) operand.Mem {
	return operand.Mem{Base: k.tables, Index: k.states[table], Scale: 8, Disp: table*tableBytes + field}
}

// refill steps back over the bytes that were read, so that at least 56 bits are held.
func (k *sequenceKernel) refill() {
	build.MOVL(k.held.As32(), k.word.As32())
	build.SHRL(operand.Imm(3), k.word.As32())
	build.LEAQ(sum(k.in, k.word, -7), k.in)
	build.ORL(operand.Imm(56), k.held.As32())
	build.CMPQ(k.in, k.srcStart)
	build.JLT(label("done"))
	build.BZHIQ(k.held, at(k.in, 0), k.word)
}

// take moves the bits above k.held out of the word.
func (k *sequenceKernel) take(into reg.Register) {
	build.SHRXQ(k.held, k.word, into)
	build.BZHIQ(k.held, k.word, k.word)
}

func (k *sequenceKernel) value(table int, into reg.GPVirtual) {
	build.SUBB(k.entry(table, extraBits), k.held.As8())
	k.take(into)
	build.ADDL(k.entry(table, baseValue), into.As32())
}

// decode reads a sequence and the states of the next. One word holds an offset's 30 bits and the states' 26.
func (k *sequenceKernel) decode() {
	k.refill()
	k.value(offsets, k.offset)
	extra := build.GP64()
	build.MOVBLZX(k.entry(matchLengths, extraBits), extra.As32())
	build.ORB(k.entry(literalLengths, extraBits), extra.As8())
	build.JNZ(label("long_lengths"))
	build.MOVL(k.entry(matchLengths, baseValue), k.length.As32())
	build.MOVL(k.entry(literalLengths, baseValue), k.literals.As32())
	build.Label("states")
	build.DECQ(k.left)
	build.JZ(label("resolve"))
	for _, table := range []int{literalLengths, matchLengths, offsets} {
		bits := build.GP64()
		build.SUBB(k.entry(table, stateBits), k.held.As8())
		build.MOVWLZX(k.entry(table, nextState), k.states[table].As32())
		if table == offsets {
			build.SHRXQ(k.held, k.word, bits)
		} else {
			k.take(bits)
		}
		build.ADDL(bits.As32(), k.states[table].As32())
	}
	build.Label("resolve")
	k.resolveOffset()
}

// longLengths reads the extra bits of both lengths, up to 16 each, and leaves enough for the states.
func (k *sequenceKernel) longLengths() {
	build.Label("long_lengths")
	k.ensure("lengths_held", 2*16)
	k.value(matchLengths, k.length)
	k.value(literalLengths, k.literals)
	k.ensure("states_held", 9+9+8)
	build.JMP(label("states"))
}

func (k *sequenceKernel) ensure(name string, bits uint64) {
	build.CMPL(k.held.As32(), operand.Imm(bits))
	build.JCC(label(name))
	k.refill()
	build.Label(name)
}

// recentMoves holds, for each value of an offset from 1 to newOffset, how to shuffle
// the three recent offsets and that value, and what to add to them afterwards.
func recentMoves() operand.Mem {
	var table []byte
	for _, move := range [newOffset]struct {
		from [4]uint32
		add  int32
	}{
		{from: [4]uint32{0, 1, 2}},
		{from: [4]uint32{1, 0, 2}},
		{from: [4]uint32{2, 0, 1}},
		{from: [4]uint32{0, 0, 1}, add: -1},
		{from: [4]uint32{3, 0, 1}, add: 1 - newOffset},
	} {
		for _, lane := range move.from {
			table = binary.LittleEndian.AppendUint32(table, 0x03020100+lane*0x04040404)
		}
		table = binary.LittleEndian.AppendUint32(table, uint32(move.add))
		table = append(table, make([]byte, laneBytes-4)...)
	}
	return tables.Of("recentMoves", table)
}

// resolveOffset has no branch, as repeats and new offsets come in no order that can be predicted.
func (k *sequenceKernel) resolveOffset() {
	row := build.GP64()
	build.VPINSRD(operand.Imm(3), k.offset.As32(), k.recent, k.recent)
	build.CMPL(k.literals.As32(), operand.Imm(1))
	build.ADCL(operand.Imm(0), k.offset.As32())
	build.MOVL(operand.U32(newOffset), row.As32())
	build.CMPL(k.offset.As32(), row.As32())
	build.CMOVLCS(k.offset.As32(), row.As32())
	build.SHLL(operand.Imm(5), row.As32())
	move := k.moves.Idx(row, 1)
	build.VPSHUFB(move.Offset(-vectorBytes), k.recent, k.recent)
	build.VPADDD(move.Offset(-laneBytes), k.recent, k.recent)
	build.VMOVD(k.recent, k.offset.As32())
}
