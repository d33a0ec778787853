// Command lz generates the AVX2 kernels of storage/internal/codec/internal/lz.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/ravelsql/ravel/internal/asmgen/internal/tables"
)

//go:generate go run . -out ../../../storage/internal/codec/internal/lz/kernels_amd64.s -stubs ../../../storage/internal/codec/internal/lz/kernels_amd64.go -pkg lz

const (
	vectorBytes, laneBytes = 32, 16
	// margin is how far a kernel keeps from the end of each buffer: more than the unrolled short sequences touch.
	margin, unrolled = 96, 4
	minMatch         = 4
	extended         = 15 // a length that goes on in further bytes
)

func label(name string) operand.LabelRef { return operand.LabelRef(name) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func sum(a, b reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: a, Index: b, Scale: 1, Disp: offset}
}

// buffer is a slice as addresses. Its place moves only once a whole sequence is known to be valid.
type buffer struct {
	place        reg.Register
	start, limit operand.Mem
}

func load(name, offset string, margin int) buffer {
	b, end := buffer{build.GP64(), build.AllocLocal(8), build.AllocLocal(8)}, build.GP64()
	build.Load(build.Param(name).Base(), b.place)
	build.MOVQ(b.place, b.start)
	build.LEAQ(sum(b.place, build.Load(build.Param(name).Len(), end), -margin), end)
	build.MOVQ(end, b.limit)
	build.ADDQ(build.Load(build.Param(offset), build.GP64()), b.place)
	return b
}

// check leaves the kernel unless an address is short of the margin.
func (b buffer) check(address reg.Register) {
	build.CMPQ(address, b.limit)
	build.JGE(label("done"))
}

type kernel struct {
	src, dst buffer
	// The sequence: next is the input after its literals, and to is where its match goes.
	next, to, from, length, distance reg.GPVirtual
	v                                reg.VecVirtual
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	masks := tables.PeriodMasks()
	decoder("anySequences", masks, margin, nil)
	decoder("shortMatches", masks, margin, (*kernel).shortMatch)
	periods := shortPeriods()
	decoder("longMatches", masks, unrolled*longestBare, func(k *kernel, token reg.GPVirtual) { k.bareMatch(token, periods) })
	build.Generate()
}

// decoder writes a kernel. It does any sequence, but first tries the usual kind, if it has one.
func decoder(name string, masks operand.Mem, dstMargin int, usual func(k *kernel, token reg.GPVirtual)) {
	build.TEXT(name, build.NOSPLIT, "func(dst, src []byte, in, out, until int) (nextIn, nextOut int)")
	build.Pragma("noescape")
	build.Doc(name + " decodes LZ4 up to the first sequence that is at src[until] or later, invalid, or near the end of a buffer.")
	k := &kernel{
		load("src", "in", margin), load("dst", "out", dstMargin),
		build.GP64(), build.GP64(), build.GP64(), build.GP64(), build.GP64(), build.YMM(),
	}
	literals, until := build.GP64(), build.AllocLocal(8)
	build.Load(build.Param("until"), literals)
	build.ADDQ(k.src.start, literals)
	build.CMPQ(literals, k.src.limit)
	build.CMOVQGT(k.src.limit, literals)
	build.MOVQ(literals, until)

	build.Label("loop")
	build.CMPQ(k.src.place, until)
	build.JGE(label("done"))
	k.dst.check(k.dst.place)
	if usual == nil {
		build.MOVBLZX(at(k.src.place, 0), literals.As32())
	} else {
		for range unrolled {
			usual(k, literals)
		}
		build.JMP(label("loop"))
	}
	build.Label("sequence")
	build.MOVL(literals.As32(), k.length.As32())
	build.SHRL(operand.Imm(4), literals.As32())
	build.ANDL(operand.Imm(extended), k.length.As32())
	build.CMPL(literals.As32(), operand.Imm(extended))
	build.JEQ(label("long_literals"))
	build.VMOVDQU(at(k.src.place, 1), k.v.AsX())
	build.VMOVDQU(k.v.AsX(), at(k.dst.place, 0))
	build.LEAQ(sum(k.src.place, literals, 0), k.next)
	build.LEAQ(sum(k.dst.place, literals, 0), k.to)
	k.match()
	k.longMatch()
	k.nearMatch(masks)
	k.longLiterals(literals)

	build.Label("done")
	for i, b := range []buffer{k.src, k.dst} {
		build.SUBQ(b.start, b.place)
		build.Store(b.place, build.ReturnIndex(i))
	}
	build.VZEROUPPER()
	build.RET()
}

// extend adds the bytes after k.next to a length, until one is not 255.
func (k *kernel) extend(name string, length reg.Register) {
	more := build.GP64()
	build.Label(name)
	k.src.check(k.next)
	build.INCQ(k.next)
	build.MOVBLZX(at(k.next, 0), more.As32())
	build.ADDQ(more, length)
	build.CMPL(more.As32(), operand.U32(255))
	build.JEQ(label(name))
}

// findMatch sets k.from, or leaves the kernel if that would be before the data.
func (k *kernel) findMatch(to reg.Register) {
	build.MOVQ(to, k.from)
	build.SUBQ(k.distance, k.from)
	build.CMPQ(k.from, k.dst.start)
	build.JLT(label("done"))
}

func (k *kernel) match() {
	build.Label("match")
	build.MOVWLZX(at(k.next, 1), k.distance.As32())
	k.findMatch(k.to)
	build.CMPL(k.length.As32(), operand.Imm(extended))
	build.JEQ(label("long_match"))
	whole := build.GP64()
	build.LEAQ(at(k.length, minMatch), whole)
	build.CMPQ(k.distance, whole)
	build.JLT(label("short_near"))
	// Up to 18 bytes. A whole vector would cross twice as many lines of the cache.
	build.VMOVDQU(at(k.from, 0), k.v.AsX())
	build.MOVWLZX(at(k.from, laneBytes), whole.As32())
	build.VMOVDQU(k.v.AsX(), at(k.to, 0))
	build.MOVW(whole.As16(), at(k.to, laneBytes))
	build.LEAQ(at(k.next, 3), k.src.place)
	build.LEAQ(sum(k.to, k.length, minMatch), k.dst.place)
	build.JMP(label("loop"))
}

func (k *kernel) longMatch() {
	build.Label("short_near")
	build.ADDQ(operand.Imm(2), k.next)
	build.JMP(label("any_match"))
	build.Label("long_match")
	build.ADDQ(operand.Imm(2), k.next)
	k.extend("match_length", k.length)
	build.Label("any_match")
	build.LEAQ(sum(k.to, k.length, minMatch), k.length)
	k.dst.check(k.length)
	build.TESTL(k.distance.As32(), k.distance.As32())
	build.JZ(label("done"))
	build.LEAQ(at(k.next, 1), k.src.place)
	build.MOVQ(k.length, k.dst.place)
	build.CMPL(k.distance.As32(), operand.Imm(vectorBytes))
	build.JLT(label("near"))
	k.copyVectors("far", k.dst.place)
	build.JMP(label("loop"))
}

// copyVectors copies two at a time, so that most lengths take the same branches.
func (k *kernel) copyVectors(name string, end reg.Register) {
	build.Label(name)
	for _, offset := range []int{0, vectorBytes} {
		build.VMOVDQU(at(k.from, offset), k.v)
		build.VMOVDQU(k.v, at(k.to, offset))
	}
	build.ADDQ(operand.Imm(2*vectorBytes), k.from)
	build.ADDQ(operand.Imm(2*vectorBytes), k.to)
	build.CMPQ(k.to, end)
	build.JLT(label(name))
}

// nearMatch overlaps its own output. It stores one vector again and again, whole periods apart.
func (k *kernel) nearMatch(masks operand.Mem) {
	build.Label("near")
	build.CMPL(k.distance.As32(), operand.Imm(laneBytes))
	build.JGT(label("wide_period"))
	table, row := build.GP64(), build.GP64()
	build.LEAQ(masks, table)
	build.IMUL3Q(operand.Imm(vectorBytes), k.distance, row)
	build.VBROADCASTI128(at(k.from, 0), k.v)
	build.VPSHUFB(sum(table, row, 0), k.v, k.v)
	build.MOVBLZX(sum(table, k.distance, 0), k.distance.As32())
	build.JMP(label("repeat"))
	build.Label("wide_period")
	build.VMOVDQU(at(k.from, 0), k.v)
	build.Label("repeat")
	for range 2 {
		build.VMOVDQU(k.v, at(k.to, 0))
		build.ADDQ(k.distance, k.to)
	}
	build.CMPQ(k.to, k.dst.place)
	build.JLT(label("repeat"))
	build.JMP(label("loop"))
}

func (k *kernel) longLiterals(literals reg.GPVirtual) {
	build.Label("long_literals")
	build.MOVQ(k.src.place, k.next)
	k.extend("literal_length", literals)
	build.LEAQ(at(k.next, 1), k.from)
	build.ADDQ(literals, k.next)
	build.ADDQ(k.dst.place, literals)
	k.src.check(k.next)
	k.dst.check(literals)
	build.MOVQ(k.dst.place, k.to)
	k.copyVectors("literals", literals)
	build.MOVQ(literals, k.to)
	build.JMP(label("match"))
}
