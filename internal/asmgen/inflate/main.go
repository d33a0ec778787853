// Command inflate generates the AVX2 kernels of storage/internal/codec/internal/inflate.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../storage/internal/codec/internal/inflate/kernels_amd64.s -stubs ../../../storage/internal/codec/internal/inflate/kernels_amd64.go -pkg inflate

// These repeat the target package's table.go and fast.go.
const (
	litLenMask, distanceMask  = 1<<12 - 1, 1<<8 - 1
	isLiteral, isRare         = 1 << 12, 3 << 13
	hasLeadBit, minMatch      = 15, 3
	inputMargin, outputMargin = 16, 320
)

const vectorBytes, maxMatch = 32, 258

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	symbols()
	adler()
	build.Generate()
}

func label(name string) operand.LabelRef { return operand.LabelRef(name) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// state is the decoder, in registers. Whole entries are subtracted from held, so only its low byte counts.
type state struct {
	in, out, word, held, litLen, entry reg.GPVirtual
}

func param(name string) reg.GPVirtual {
	r := build.GP64()
	build.Load(build.Param(name), r)
	return r
}

func copyOf(from operand.Op) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// bounds turns an offset in a slice into an address, and puts the slice's start and safe end on the stack.
func bounds(slice string, offset reg.Register, margin int) (start, limit operand.Mem) {
	start, limit = build.AllocLocal(8), build.AllocLocal(8)
	base := build.Load(build.Param(slice).Base(), build.GP64())
	length := build.Load(build.Param(slice).Len(), build.GP64())
	build.MOVQ(base, start)
	build.ADDQ(base, offset)
	build.LEAQ(operand.Mem{Base: base, Index: length, Scale: 1, Disp: -margin}, base)
	build.MOVQ(base, limit)
	return start, limit
}

// refill makes all 64 bits of the word valid, and counts 56 or more of them.
func (s *state) refill() {
	next := build.GP64()
	build.SHLXQ(s.held, at(s.in, 0), next)
	build.ORQ(next, s.word)
	build.MOVL(s.held.As32(), next.As32())
	build.NOTL(next.As32())
	build.SHRL(operand.Imm(3), next.As32())
	build.ANDL(operand.Imm(7), next.As32())
	build.ADDQ(next, s.in)
	build.ORL(operand.Imm(56), s.held.As32())
}

func lookUp(table, word reg.Register, mask uint32, entry reg.GPVirtual) {
	build.MOVQ(word, entry)
	build.ANDL(operand.U32(mask), entry.As32())
	build.MOVL(operand.Mem{Base: table, Index: entry, Scale: 4}, entry.As32())
}

// field returns an entry with one of its bytes lowest.
func field(entry reg.GPVirtual, place uint64) reg.GPVirtual {
	r := build.GP64()
	build.RORXL(operand.Imm(8*place), entry.As32(), r.As32())
	return r
}

// extra, lengthOf and distanceOf are the methods of the target package's entry.
func extra(entry, word reg.GPVirtual) reg.GPVirtual {
	value := build.GP64()
	build.BZHIQ(entry, word, value)
	build.SHRXQ(field(entry, 1), value, value) // the flags in the shift's count are clear
	return value
}

func lengthOf(entry, word reg.GPVirtual) reg.GPVirtual {
	value, base := extra(entry, word), field(entry, 2)
	build.MOVBLZX(base.As8(), base.As32())
	build.LEAQ(operand.Mem{Base: base, Index: value, Scale: 1, Disp: minMatch}, value)
	return value
}

func distanceOf(entry, word reg.GPVirtual) reg.GPVirtual {
	value, base := extra(entry, word), copyOf(entry)
	build.SHRL(operand.Imm(16), base.As32())
	build.ADDQ(base, value)
	return value
}

// writeLead always writes a byte, which is written over if the entry has no lead.
func (s *state) writeLead() {
	build.MOVB(field(s.entry, 3).As8(), at(s.out, 0))
	build.BTL(operand.Imm(hasLeadBit), s.entry.As32())
	build.ADCQ(operand.Imm(0), s.out)
}

func symbols() {
	build.TEXT("symbolsAVX2", build.NOSPLIT, "func(dst, src []byte, litLen, distances *uint32, in, out int, word uint64, held uint) "+
		"(newIn, newOut int, newWord uint64, newHeld uint)")
	build.Pragma("noescape")
	build.Doc("symbolsAVX2 is fastSymbolsGo. It needs BMI2 as well.")
	s := &state{param("in"), param("out"), param("word"), param("held"), param("litLen"), build.GP64()}
	distances := param("distances")
	inStart, inLimit := bounds("src", s.in, inputMargin)
	outStart, outLimit := bounds("dst", s.out, outputMargin)
	checkBounds := func() {
		build.CMPQ(s.in, inLimit)
		build.JGE(label("done"))
		build.CMPQ(s.out, outLimit)
		build.JGE(label("done"))
	}
	checkBounds()
	s.refill()
	lookUp(s.litLen, s.word, litLenMask, s.entry)

	build.Comment("The next entry is always looked up early, to overlap with the refill and the copy.")
	build.Label("loop")
	checkBounds()
	s.refill()
	build.TESTL(operand.U32(isLiteral), s.entry.As32())
	build.JZ(label("match"))
	s.literals()

	build.Label("match")
	rest, far := build.GP64(), build.GP64()
	build.SHRXQ(s.entry, s.word, rest)
	lookUp(distances, rest, distanceMask, far)
	flags := copyOf(far)
	build.ORL(s.entry.As32(), flags.As32())
	build.TESTL(operand.U32(isRare), flags.As32())
	build.JNZ(label("done"))
	length, distance := lengthOf(s.entry, s.word), distanceOf(far, rest)
	from := copyOf(s.out)
	build.SUBQ(distance, from)
	build.CMPQ(from, outStart)
	build.JLT(label("done"))
	s.writeLead()
	build.MOVQ(s.out, from)
	build.SUBQ(distance, from)
	build.SHRXQ(far, rest, s.word)
	build.SUBL(s.entry.As32(), s.held.As32())
	build.SUBL(far.As32(), s.held.As32())
	lookUp(s.litLen, s.word, litLenMask, s.entry)
	s.copyMatch(from, length, distance)

	build.Label("done")
	build.SUBQ(inStart, s.in)
	build.SUBQ(outStart, s.out)
	build.MOVBQZX(s.held.As8(), s.held)
	for i, r := range []reg.Register{s.in, s.out, s.word, s.held} {
		build.Store(r, build.ReturnIndex(i))
	}
	build.VZEROUPPER()
	build.RET()
}

// literals writes as many as the word is sure to hold with one more code.
func (s *state) literals() {
	for i := range 4 {
		if i > 0 {
			build.TESTL(operand.U32(isLiteral), s.entry.As32())
			build.JZ(label("refill"))
		}
		build.SHRXQ(s.entry, s.word, s.word)
		build.SUBL(s.entry.As32(), s.held.As32())
		s.writeLead()
		build.MOVB(field(s.entry, 2).As8(), at(s.out, 0))
		build.INCQ(s.out)
		lookUp(s.litLen, s.word, litLenMask, s.entry)
	}
	build.JMP(label("loop"))
	build.Label("refill")
	s.refill()
}

// copyMatch copies whole vectors, and so writes past the end of the match.
func (s *state) copyMatch(from, length, distance reg.GPVirtual) {
	to, v := copyOf(s.out), build.YMM()
	build.ADDQ(length, s.out)
	build.CMPQ(distance, operand.Imm(vectorBytes))
	build.JLT(label("near"))
	build.VMOVDQU(at(from, 0), v)
	build.VMOVDQU(v, at(to, 0))
	build.CMPQ(length, operand.Imm(vectorBytes))
	build.JLE(label("loop"))
	build.Comment("Longer matches take big steps, as the end of a loop is seldom predicted.")
	const step = 4 * vectorBytes
	build.Label("copy")
	for offset := vectorBytes; offset <= step; offset += vectorBytes {
		build.VMOVDQU(at(from, offset), v)
		build.VMOVDQU(v, at(to, offset))
	}
	build.ADDQ(operand.U32(step), from)
	build.ADDQ(operand.U32(step), to)
	build.SUBQ(operand.U32(step), length)
	build.CMPQ(length, operand.Imm(vectorBytes))
	build.JGT(label("copy"))
	build.JMP(label("loop"))

	build.Label("run")
	build.VPBROADCASTB(at(from, 0), v)
	for offset := 0; offset < maxMatch; offset += vectorBytes {
		build.VMOVDQU(v, at(to, offset))
	}
	build.JMP(label("loop"))

	build.Label("near")
	build.CMPQ(distance, operand.Imm(1))
	build.JEQ(label("run"))
	build.Comment("The match repeats, and the first period of this vector is all of it.")
	build.VMOVDQU(at(from, 0), v)
	build.Label("repeat")
	build.VMOVDQU(v, at(to, 0))
	build.ADDQ(distance, to)
	build.CMPQ(to, s.out)
	build.JLT(label("repeat"))
	build.JMP(label("loop"))
}

func adler() {
	build.TEXT("adlerAVX2", build.NOSPLIT, "func(data []byte, weights *[32]byte, lanes *[3][8]uint32)")
	build.Pragma("noescape")
	build.Doc("adlerAVX2 sums one or more whole vectors: their bytes, those sums before each vector, and their weighted bytes.")
	data := build.Load(build.Param("data").Base(), build.GP64())
	left := build.Load(build.Param("data").Len(), build.GP64())
	sums, earlier, weighted, zero := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	for _, v := range []reg.Register{sums, earlier, weighted, zero} {
		build.VPXOR(v, v, v)
	}
	weights, ones, v, t := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.VMOVDQU(at(param("weights"), 0), weights)
	build.VPCMPEQW(zero, zero, ones)
	build.VPSRLW(operand.Imm(15), ones, ones)
	build.Label("loop")
	build.VMOVDQU(at(data, 0), v)
	build.VPADDD(sums, earlier, earlier)
	build.VPSADBW(zero, v, t)
	build.VPADDD(t, sums, sums)
	build.VPMADDUBSW(weights, v, t)
	build.VPMADDWD(ones, t, t)
	build.VPADDD(t, weighted, weighted)
	build.ADDQ(operand.Imm(vectorBytes), data)
	build.SUBQ(operand.Imm(vectorBytes), left)
	build.JGT(label("loop"))
	lanes := param("lanes")
	for i, total := range []reg.Register{sums, earlier, weighted} {
		build.VMOVDQU(total, at(lanes, i*vectorBytes))
	}
	build.VZEROUPPER()
	build.RET()
}
