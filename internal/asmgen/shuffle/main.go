// Command shuffle generates the AVX2 kernels of storage/internal/codec/shuffle.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../storage/internal/codec/shuffle/kernels_amd64.s -stubs ../../../storage/internal/codec/shuffle/kernels_amd64.go -pkg shuffle

const (
	vectorBytes      = 32
	sliceHeaderBytes = 24
)

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	for _, width := range []int{2, 4, 8} {
		interleave(width)
	}
	permute()
	transposeBits()
	build.Generate()
}

// eachVector runs body for every 32 bytes of n, which must be a multiple of that.
func eachVector(n reg.Register, body func(at reg.Register)) {
	at := build.GP64()
	build.XORQ(at, at)
	build.JMP(operand.LabelRef("test"))
	build.Label("loop")
	body(at)
	build.ADDQ(operand.Imm(vectorBytes), at)
	build.Label("test")
	build.CMPQ(at, n)
	build.JLT(operand.LabelRef("loop"))
	build.VZEROUPPER()
	build.RET()
}

func interleave(width int) {
	name := fmt.Sprintf("interleave%dAVX2", width)
	build.TEXT(name, build.NOSPLIT, "func(dst []byte, planes [][]byte, first, n int)")
	build.Pragma("noescape")
	build.Doc(fmt.Sprintf("%s joins n cells from %d planes. n is a multiple of 32.", name, width))
	dst := build.Load(build.Param("dst").Base(), build.GP64())
	headers := build.Load(build.Param("planes").Base(), build.GP64())
	first := build.Load(build.Param("first"), build.GP64())
	planes := make([]reg.Register, width)
	for i := range planes {
		planes[i] = build.GP64()
		build.MOVQ(operand.Mem{Base: headers, Disp: i * sliceHeaderBytes}, planes[i])
		build.ADDQ(first, planes[i])
	}
	eachVector(build.Load(build.Param("n"), build.GP64()), func(at reg.Register) {
		// The low lanes end up with the first 16 cells, and the high lanes with the rest.
		cells := zip(planes, at)
		for half, join := range []func(a, b, dst reg.VecVirtual){lowLanes, highLanes} {
			for i := 0; i < width; i += 2 {
				out := build.YMM()
				join(cells[i], cells[i+1], out)
				build.VMOVDQU(out, operand.Mem{Base: dst, Disp: (half*width + i) / 2 * vectorBytes})
			}
		}
		build.ADDQ(operand.U32(width*vectorBytes), dst)
	})
}

// lowLanes and highLanes do without VPERM2I128, which is three times as slow on the first EPYCs.
func lowLanes(a, b, dst reg.VecVirtual) { build.VINSERTI128(operand.Imm(1), b.AsX(), a, dst) }

func highLanes(a, b, dst reg.VecVirtual) {
	build.VEXTRACTI128(operand.Imm(1), a, dst.AsX())
	build.VPBLENDD(operand.Imm(0xf0), b, dst, dst)
}

// zip loads a vector from each plane and interleaves them within each lane.
func zip(planes []reg.Register, at reg.Register) []reg.VecVirtual {
	if len(planes) == 1 {
		v := build.YMM()
		build.VMOVDQU(operand.Mem{Base: planes[0], Index: at, Scale: 1}, v)
		return []reg.VecVirtual{v}
	}
	half := len(planes) / 2
	unpack := map[int][]func(...operand.Op){
		1: {build.VPUNPCKLBW, build.VPUNPCKHBW},
		2: {build.VPUNPCKLWD, build.VPUNPCKHWD},
		4: {build.VPUNPCKLDQ, build.VPUNPCKHDQ},
	}[half]
	low, high := zip(planes[:half], at), zip(planes[half:], at)
	var zipped []reg.VecVirtual
	for i := range low {
		for _, instruction := range unpack {
			v := build.YMM()
			instruction(high[i], low[i], v)
			zipped = append(zipped, v)
		}
	}
	return zipped
}

func permute() {
	build.TEXT("permuteAVX2", build.NOSPLIT, "func(dst, src []byte, order *[16]byte)")
	build.Pragma("noescape")
	build.Doc("permuteAVX2 reorders every 16 bytes of src, whose length is a multiple of 32.")
	dst := build.Load(build.Param("dst").Base(), build.GP64())
	src := build.Load(build.Param("src").Base(), build.GP64())
	order := build.YMM()
	build.VBROADCASTI128(operand.Mem{Base: build.Load(build.Param("order"), build.GP64())}, order)
	eachVector(build.Load(build.Param("src").Len(), build.GP64()), func(at reg.Register) {
		v := build.YMM()
		build.VMOVDQU(operand.Mem{Base: src, Index: at, Scale: 1}, v)
		build.VPSHUFB(order, v, v)
		build.VMOVDQU(v, operand.Mem{Base: dst, Index: at, Scale: 1})
	})
}

func transposeBits() {
	build.TEXT("transposeBitsAVX2", build.NOSPLIT, "func(words []byte)")
	build.Pragma("noescape")
	build.Doc("transposeBitsAVX2 is transposeBitsGo for a multiple of 32 bytes.")
	words := build.Load(build.Param("words").Base(), build.GP64())
	var masks []reg.VecVirtual
	for _, bits := range []uint64{0x00AA00AA00AA00AA, 0x0000CCCC0000CCCC, 0x00000000F0F0F0F0} {
		scalar, mask := build.GP64(), build.YMM()
		build.MOVQ(operand.U64(bits), scalar)
		build.VMOVQ(scalar, mask.AsX())
		build.VPBROADCASTQ(mask.AsX(), mask)
		masks = append(masks, mask)
	}
	eachVector(build.Load(build.Param("words").Len(), build.GP64()), func(at reg.Register) {
		x, t, place := build.YMM(), build.YMM(), operand.Mem{Base: words, Index: at, Scale: 1}
		build.VMOVDQU(place, x)
		for step, mask := range masks {
			shift := operand.Imm(7 << step)
			build.VPSRLQ(shift, x, t)
			build.VPXOR(x, t, t)
			build.VPAND(mask, t, t)
			build.VPXOR(t, x, x)
			build.VPSLLQ(shift, t, t)
			build.VPXOR(t, x, x)
		}
		build.VMOVDQU(x, place)
	})
}
