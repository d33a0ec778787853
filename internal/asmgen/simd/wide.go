package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The AVX-512 forms of the kernels that whole scans spend most time in.

const wideBytes = 64

func (s stream) wide(i int) operand.Mem { return s.at(i * wideBytes) }

func (s stream) loadWide(i int) reg.VecVirtual {
	v := build.ZMM()
	build.VMOVUPS(s.wide(i), v)
	return v
}

func (f floats) wideVectors() int { return block * f.width / wideBytes }

func arithmeticWide(f floats) {
	begin("arithmetic"+f.name+"Wide", "func("+binaryParams+")")
	dst, a, b := fixed("dst", f.width), stepped("a"), stepped("b")
	loops(len(f.operators), func(op int) {
		for i := range f.wideVectors() {
			x := a.loadWide(i)
			f.operators[op](b.wide(i), x, x)
			build.VMOVUPS(x, dst.wide(i))
		}
	}, dst, a, b)
	end(nil)
}

func widenWide() {
	begin("widenFloat32Wide", "func("+unaryParams+")")
	dst, a := fixed("dst", 8), fixed("a", 4)
	loops(1, func(int) {
		for i := range block * 8 / wideBytes {
			x := build.ZMM()
			build.VCVTPS2PD(a.vector(i), x)
			build.VMOVUPS(x, dst.wide(i))
		}
	}, dst, a)
	end(nil)
}

func compareWide(f floats) {
	begin("compare"+f.name+"Wide", "func("+binaryParams+") (sawNaN bool)")
	dst, a, b := fixed("dst", 1), stepped("a"), stepped("b")
	seen, ones := build.K(), repeated(0x0101010101010101)
	build.KXORW(seen, seen, seen)
	loops(len(relations), func(op int) {
		masks := make([]reg.OpmaskVirtual, f.wideVectors())
		for i := range masks {
			x, y, nan := a.loadWide(i), b.loadWide(i), build.K()
			masks[i] = build.K()
			f.compare(operand.Imm(relations[op]), y, x, masks[i])
			f.compare(operand.Imm(unordered), y, x, nan)
			build.KORW(nan, seen, seen)
		}
		if f.width == 8 {
			build.KUNPCKBW(masks[0], masks[1], masks[0])
			build.KUNPCKBW(masks[2], masks[3], masks[1])
		}
		build.KUNPCKWD(masks[0], masks[1], masks[0])
		flags := build.YMM()
		build.VMOVDQU8_Z(ones, masks[0], flags)
		build.VMOVDQU8(flags, dst.vector(0))
	}, dst, a, b)
	result := build.GP8()
	build.KORTESTW(seen, seen)
	build.SETNE(result)
	build.Store(result, build.ReturnIndex(0))
	end(nil)
}
