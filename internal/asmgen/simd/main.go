// Command simd generates the AVX2 and AVX-512 kernels of internal/data/simd.
//
// A kernel holds one loop for each of its operations, in the order of that
// package's constants. Each turn of a loop does a block of 32 values, and n is
// a positive multiple of that.
package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../data/simd/kernels_amd64.s -stubs ../../data/simd/kernels_amd64.go -pkg simd

const (
	block       = 32
	vectorBytes = 32

	unaryParams  = "n int, dst, a *byte"
	binaryParams = "op, n int, dst, a, b *byte, aStep, bStep uintptr"
)

// instruction takes its operands in Go's order: the second source, the first, the destination.
type instruction func(...operand.Op)

func three(f func(b, a, dst operand.Op)) instruction {
	return func(ops ...operand.Op) { f(ops[0], ops[1], ops[2]) }
}

// floats are the instructions for one width of float.
type floats struct {
	name                           string
	width                          int
	signs, nearlyHalf              uint64 // 8 bytes of sign bits, and of the float below 1/2
	operators                      []instruction
	compare, sqrt, least, greatest instruction
	round                          func(mode, src, dst operand.Op)
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	for _, f := range []floats{{
		"Float32", 4, 1<<63 | 1<<31, uint64(math.Float32bits(0.5)-1) * (1<<32 | 1),
		[]instruction{build.VADDPS, build.VSUBPS, build.VMULPS, build.VDIVPS},
		build.VCMPPS, build.VSQRTPS, build.VMINPS, build.VMAXPS, build.VROUNDPS,
	}, {
		"Float64", 8, 1 << 63, math.Float64bits(0.5) - 1,
		[]instruction{build.VADDPD, build.VSUBPD, build.VMULPD, build.VDIVPD},
		build.VCMPPD, build.VSQRTPD, build.VMINPD, build.VMAXPD, build.VROUNDPD,
	}} {
		elementwise("arithmetic"+f.name, f.width, append(f.operators, f.skippingNaN(f.least), f.skippingNaN(f.greatest)))
		compareFloats(f)
		mapFloats(f)
		anyOutside(f)
		arithmeticWide(f)
		compareWide(f)
	}
	andNot := func(b, a, dst operand.Op) { build.VPANDN(a, copyOf(b), dst) }
	elementwise("combineBytes", 1, []instruction{three(build.VPAND), three(build.VPOR), three(andNot), three(build.VPXOR)})
	elementwise("addIndexes", 4, []instruction{three(func(b, a, dst operand.Op) { build.VPADDD(b, a, dst) })})
	addFlags()
	compareIntegers()
	integers()
	smallToDoubles()
	runningSums()
	widen()
	widenWide()
	narrow()
	choose(1, func(ops ...operand.Op) { build.VMOVDQU(ops[0], ops[1]) }, func(b, a, dst operand.Op) { build.VPCMPEQB(b, a, dst) })
	choose(4, build.VPMOVZXBD, func(b, a, dst operand.Op) { build.VPCMPEQD(b, a, dst) })
	choose(8, build.VPMOVZXBQ, func(b, a, dst operand.Op) { build.VPCMPEQQ(b, a, dst) })
	elementary()
	constants.write()
	build.Generate()
}

// stream is a pointer that moves by a step after each block.
type stream struct {
	base reg.Register
	step operand.Op
}

func param(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func fixed(name string, width int) stream { return stream{param(name), operand.U32(block * width)} }
func stepped(name string) stream          { return stream{param(name), param(name + "Step")} }

func (s stream) at(offset int) operand.Mem { return operand.Mem{Base: s.base, Disp: offset} }
func (s stream) vector(i int) operand.Mem  { return s.at(i * vectorBytes) }

func (s stream) load(i int) reg.VecVirtual {
	v := build.YMM()
	build.VMOVDQU(s.vector(i), v)
	return v
}

func begin(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

// loops emits a loop for each of count operations, and runs the one that op names.
func loops(count int, body func(op int), streams ...stream) { loopsOf(block, count, body, streams...) }

func loopsOf(turn uint64, count int, body func(op int), streams ...stream) {
	n := param("n")
	label := func(op int) string { return fmt.Sprintf("loop%d", op) }
	if count > 1 {
		chosen := param("op")
		for op := 1; op < count; op++ {
			build.CMPQ(chosen, operand.Imm(uint64(op)))
			build.JEQ(operand.LabelRef(label(op)))
		}
	}
	for op := range count {
		build.Label(label(op))
		body(op)
		for _, s := range streams {
			build.ADDQ(s.step, s.base)
		}
		build.SUBQ(operand.Imm(turn), n)
		build.JGT(operand.LabelRef(label(op)))
		build.JMP(operand.LabelRef("done"))
	}
	build.Label("done")
}

// end returns. If seen is not nil, the result is whether it has any bit set.
func end(seen reg.VecVirtual) {
	if seen != nil {
		result := build.GP8()
		build.VPTEST(seen, seen)
		build.SETNE(result)
		build.Store(result, build.ReturnIndex(0))
	}
	build.VZEROUPPER()
	build.RET()
}

// repeated returns a vector of four copies of 8 bytes.
func repeated(bits uint64) reg.VecVirtual {
	scalar := build.GP64()
	build.MOVQ(operand.U64(bits), scalar)
	return broadcast(scalar)
}

func broadcast(scalar reg.Register) reg.VecVirtual {
	v := build.YMM()
	build.VMOVQ(scalar, v.AsX())
	build.VPBROADCASTQ(v.AsX(), v)
	return v
}

func elementwise(name string, width int, operators []instruction) {
	begin(name, "func("+binaryParams+")")
	dst, a, b := fixed("dst", width), stepped("a"), stepped("b")
	loops(len(operators), func(op int) {
		for i := range width {
			x := a.load(i)
			operators[op](b.vector(i), x, x)
			build.VMOVDQU(x, dst.vector(i))
		}
	}, dst, a, b)
	end(nil)
}

func mapFloats(f floats) {
	begin("map"+f.name, "func(op, "+unaryParams+")")
	dst, a, signs, nearlyHalf := fixed("dst", f.width), fixed("a", f.width), repeated(f.signs), repeated(f.nearlyHalf)
	round := func(mode uint64) func(src, dst operand.Op) {
		const quietly = 8
		return func(src, dst operand.Op) { f.round(operand.Imm(mode|quietly), src, dst) }
	}
	const nearest, down, up, towardZero = 0, 1, 2, 3
	functions := []func(src, dst operand.Op){
		func(src, dst operand.Op) { build.VPANDN(src, signs, dst) },
		func(src, dst operand.Op) { build.VPXOR(src, signs, dst) },
		round(down), round(up), round(towardZero), round(nearest),
		func(src, dst operand.Op) {
			// A whole half would carry the float just below it up to 1.
			round(towardZero)(apply(f.operators[0], or(and(signs, src), nearlyHalf), src), dst)
		},
		func(src, dst operand.Op) { f.sqrt(src, dst) },
	}
	loops(len(functions), func(op int) {
		for i := range f.width {
			x := build.YMM()
			functions[op](a.vector(i), x)
			build.VMOVDQU(x, dst.vector(i))
		}
	}, dst, a)
	end(nil)
}

func addFlags() {
	begin("addFlags", "func("+unaryParams+")")
	dst, a := fixed("dst", 8), fixed("a", 1)
	loops(1, func(int) {
		for i := range 8 {
			x := build.YMM()
			build.VPMOVZXBQ(a.at(4*i), x)
			build.VMOVDQU(addWords(x, dst.vector(i)), dst.vector(i))
		}
	}, dst, a)
	end(nil)
}

func widen() {
	begin("widenFloat32", "func("+unaryParams+")")
	dst, a := fixed("dst", 8), fixed("a", 4)
	loops(1, func(int) {
		for i := range 8 {
			x := build.YMM()
			build.VCVTPS2PD(a.at(i*vectorBytes/2), x)
			build.VMOVDQU(x, dst.vector(i))
		}
	}, dst, a)
	end(nil)
}

func narrow() {
	begin("narrowFloat64", "func("+unaryParams+") (sawInfinity bool)")
	dst, a, seen := fixed("dst", 4), fixed("a", 8), repeated(0)
	// Doubling an integer drops its sign bit.
	doubledInfinity := repeated(uint64(math.Float32bits(float32(math.Inf(1)))<<1) * (1<<32 | 1))
	loops(1, func(int) {
		for i := range 4 {
			x, high := build.YMM(), build.XMM()
			build.VCVTPD2PSY(a.vector(2*i), x.AsX())
			build.VCVTPD2PSY(a.vector(2*i+1), high)
			build.VINSERTF128(operand.Imm(1), high, x, x)
			build.VMOVDQU(x, dst.vector(i))
			build.VPADDD(x, x, x)
			build.VPCMPEQD(doubledInfinity, x, x)
			build.VPOR(x, seen, seen)
		}
	}, dst, a)
	end(seen)
}
