// Command convert generates the AVX2 and AVX-512 kernels of storage/internal/convert.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../storage/internal/convert/kernels_amd64.s -stubs ../../../storage/internal/convert/kernels_amd64.go -pkg convert

// The places in a kernel's operands.
const (
	missingA = iota
	missingB
	masking
	scaleBy
	offsetBy
)

const (
	stepCells   = 8
	vectorBytes = 32
)

type (
	unary  func(src, dst operand.Op)
	binary func(b, a, dst operand.Op)
)

// source is a stored type, with the instructions that load it into lanes of 4 and of 8 bytes.
type source struct {
	name       string
	size       int
	to32, to64 unary
}

// target is a type of value, with the instructions for its lanes.
type target struct {
	name           string
	size           int
	broadcast      unary
	equalFloats    func(...operand.Op)
	multiply, plus func(...operand.Op)
}

func fixed(instruction func(...operand.Op)) unary {
	return func(src, dst operand.Op) { instruction(src, dst) }
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	single := target{"Float32", 4, fixed(build.VPBROADCASTD), build.VCMPPS, build.VMULPS, build.VADDPS}
	double := target{"Float64", 8, fixed(build.VPBROADCASTQ), build.VCMPPD, build.VMULPD, build.VADDPD}
	for _, from := range []source{
		{name: "int8", size: 1, to32: fixed(build.VPMOVSXBD), to64: fixed(build.VPMOVSXBQ)},
		{name: "uint8", size: 1, to32: fixed(build.VPMOVZXBD), to64: fixed(build.VPMOVZXBQ)},
		{name: "int16", size: 2, to32: fixed(build.VPMOVSXWD), to64: fixed(build.VPMOVSXWQ)},
		{name: "uint16", size: 2, to32: fixed(build.VPMOVZXWD), to64: fixed(build.VPMOVZXWQ)},
		{name: "int32", size: 4, to32: build.VMOVDQU, to64: fixed(build.VPMOVSXDQ)},
	} {
		integersToFloats(from, single)
		integersToFloats(from, double)
		toDoublesWide(from, double)
		toIntegers(from, target{name: "Int64", size: 8, broadcast: double.broadcast})
	}
	floatsToFloats(source{name: "float32", size: 4}, single)
	floatsToFloats(source{name: "float64", size: 8}, double)
	build.Generate()
}

func declare(name, doc string) {
	build.TEXT(name, build.NOSPLIT, "func(dst, src []byte, n int, o *[5]uint64) bool")
	build.Pragma("noescape")
	build.Doc(name + " " + doc)
}

// begin declares a kernel, and returns its operands, each in every lane.
func begin(from source, to target, doc string, count int) []reg.VecVirtual {
	declare(from.name+"To"+to.name, doc)
	table := build.Load(build.Param("o"), build.GP64())
	constants := make([]reg.VecVirtual, count)
	for i := range constants {
		constants[i] = build.YMM()
		to.broadcast(operand.Mem{Base: table, Disp: 8 * i}, constants[i])
	}
	return constants
}

// eachVector runs body for each vector of values. n is a positive multiple of stepCells.
func eachVector(from source, to target, body func(in, out operand.Mem)) {
	eachTurn(from, to, vectorBytes/to.size, body)
}

func eachTurn(from source, to target, cells int, body func(in, out operand.Mem)) {
	dst := build.Load(build.Param("dst").Base(), build.GP64())
	src := build.Load(build.Param("src").Base(), build.GP64())
	n := build.Load(build.Param("n"), build.GP64())
	build.Label("loop")
	for cell := 0; cell < stepCells; cell += cells {
		body(operand.Mem{Base: src, Disp: cell * from.size}, operand.Mem{Base: dst, Disp: cell * to.size})
	}
	build.ADDQ(operand.Imm(uint64(stepCells*from.size)), src)
	build.ADDQ(operand.Imm(uint64(stepCells*to.size)), dst)
	build.SUBQ(operand.Imm(stepCells), n)
	build.JGT(operand.LabelRef("loop"))
}

// missing returns all ones in the lanes that hold a missing value.
func missing(cells reg.VecVirtual, equal binary, constants []reg.VecVirtual) reg.VecVirtual {
	a, b := build.YMM(), build.YMM()
	equal(constants[missingA], cells, a)
	equal(constants[missingB], cells, b)
	build.VPOR(b, a, a)
	build.VPAND(constants[masking], a, a)
	return a
}

func floatsToFloats(from source, to target) {
	constants := begin(from, to, "unpacks n cells, and makes NaN of the missing ones.", offsetBy+1)
	equalFloats := func(b, a, dst operand.Op) { to.equalFloats(operand.Imm(0), b, a, dst) }
	eachVector(from, to, func(in, out operand.Mem) {
		values := build.YMM()
		build.VMOVDQU(in, values)
		mask := missing(values, equalFloats, constants)
		to.multiply(constants[scaleBy], values, values)
		to.plus(constants[offsetBy], values, values)
		build.VPOR(mask, values, values) // all ones is a NaN
		build.VMOVDQU(values, out)
	})
	finishFloats()
}

func finishFloats() {
	result := build.GP8()
	build.XORB(result, result)
	finish(result)
}

func toIntegers(from source, to target) {
	constants := begin(from, to, "widens n cells, and reports whether any is missing.", masking+1)
	found := build.YMM()
	build.VPXOR(found, found, found)
	eachVector(from, to, func(in, out operand.Mem) {
		values := build.YMM()
		from.to64(in, values)
		build.VMOVDQU(values, out)
		build.VPOR(missing(values, func(b, a, dst operand.Op) { build.VPCMPEQQ(b, a, dst) }, constants), found, found)
	})
	result := build.GP8()
	build.VPTEST(found, found)
	build.SETNE(result)
	finish(result)
}

func finish(result reg.Register) {
	build.Store(result, build.ReturnIndex(0))
	build.VZEROUPPER()
	build.RET()
}
