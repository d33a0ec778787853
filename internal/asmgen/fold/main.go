// Command fold generates the AVX2 and AVX-512 kernels of exec/internal/along/internal/fold.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../exec/internal/along/internal/fold/kernels_amd64.s -stubs ../../../exec/internal/along/internal/fold/kernels_amd64.go -pkg fold

const (
	moveBytes = 12
	// Comparisons of floats.
	isNaN, isNumber = 3, 7
	// The operands of a move.
	to, a, b = 0, 1, 2
)

type vector = reg.VecVirtual

// width is one size of vector.
type width struct {
	suffix string
	bytes  uint64
	vector func() vector
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	narrow := width{"AVX2", 32, build.YMM}
	for _, w := range []width{narrow, {"Wide", 64, build.ZMM}} {
		w.single("add", func(x, y vector) vector { return w.of(build.VADDPD, x, y) })
		// Given a NaN, these instructions return their second operand.
		w.single("least", func(x, y vector) vector { return w.where(isNaN, x, y, w.of(build.VMINPD, y, x)) })
		w.single("greatest", func(x, y vector) vector { return w.where(isNaN, x, y, w.of(build.VMAXPD, y, x)) })
		w.single("earlier", func(x, y vector) vector { return w.where(isNaN, x, y, x) })
		w.single("later", func(x, y vector) vector { return w.where(isNumber, y, y, x) })
		w.moments()
	}
	replace(narrow)
	exchange(narrow)
	build.Generate()
}

// of returns x op y.
func (w width) of(op func(...operand.Op), x, y vector) vector {
	result := w.vector()
	op(y, x, result)
	return result
}

// where returns yes in the lanes in which a value passes a test, and no in the others.
func (w width) where(test uint64, value, yes, no vector) vector {
	result := w.vector()
	if w.bytes == 64 {
		passes := build.K()
		build.VCMPPD(operand.Imm(test), value, value, passes)
		build.VBLENDMPD(yes, no, passes, result)
	} else {
		build.VCMPPD(operand.Imm(test), value, value, result)
		build.VBLENDVPD(result, yes, no, result)
	}
	return result
}

// layers is the addresses of a move's layers in each plane, at the current lanes.
type layers [][3]operand.Mem

func (w width) load(at operand.Mem) vector {
	v := w.vector()
	build.VMOVUPD(at, v)
	return v
}

// kernel writes the loops over moves and lanes around a body.
func (w width) kernel(name string, planes int, before func(), body func(layers)) {
	build.TEXT(name+w.suffix, build.NOSPLIT, "func(places *[9]*float64, moves *uint32, count, stride, width int)")
	build.Pragma("noescape")
	build.Doc(name + w.suffix + " makes count moves on width bytes of each layer. Layers are stride bytes apart.")
	moves, lane := build.Load(build.Param("moves"), build.GP64()), build.GP64()
	count := build.Load(build.Param("count"), build.GP64())
	parameter := func(name string) operand.Mem {
		resolved, err := build.Param(name).Resolve()
		if err != nil {
			panic(err)
		}
		return resolved.Addr
	}
	before()
	build.Label("move")
	addresses := make(layers, planes)
	for role := range 3 {
		offset, place := build.GP64(), build.GP64()
		build.MOVL(operand.Mem{Base: moves, Disp: 4 * role}, offset.As32())
		build.MOVL(offset.As32(), place.As32())
		build.ANDL(operand.Imm(3), place.As32())
		build.SHRL(operand.Imm(2), offset.As32())
		build.IMULQ(parameter("stride"), offset)
		build.SHLQ(operand.Imm(3), place)
		build.ADDQ(parameter("places"), place)
		for plane := range planes {
			start := build.GP64()
			build.MOVQ(operand.Mem{Base: place, Disp: 24 * plane}, start)
			build.ADDQ(offset, start)
			addresses[plane][role] = operand.Mem{Base: start, Index: lane, Scale: 1}
		}
	}
	build.XORQ(lane, lane)
	build.Label("lanes")
	body(addresses)
	build.ADDQ(operand.Imm(w.bytes), lane)
	build.CMPQ(lane, parameter("width"))
	build.JLT(operand.LabelRef("lanes"))
	build.ADDQ(operand.Imm(moveBytes), moves)
	build.DECQ(count)
	build.JNZ(operand.LabelRef("move"))
	build.VZEROUPPER()
	build.RET()
}

func (w width) single(name string, combine func(x, y vector) vector) {
	w.kernel(name, 1, func() {}, func(l layers) {
		build.VMOVUPD(combine(w.load(l[0][a]), w.load(l[0][b])), l[0][to])
	})
}

func (w width) moments() {
	one := w.vector()
	w.kernel("moments", 3, func() {
		build.VBROADCASTSD(build.ConstData("one"+w.suffix, operand.F64(1)), one)
	}, func(l layers) {
		counts, means, squares := l[0], l[1], l[2]
		held, added, mean := w.load(counts[a]), w.load(counts[b]), w.load(means[a])
		count, gap := w.of(build.VADDPD, held, added), w.of(build.VSUBPD, w.load(means[b]), mean)
		shift := w.of(build.VMULPD, gap, w.of(build.VDIVPD, added, w.of(build.VMAXPD, count, one)))
		sum := w.of(build.VADDPD, w.load(squares[a]), w.load(squares[b]))
		build.VMOVUPD(w.of(build.VADDPD, sum, w.of(build.VMULPD, w.of(build.VMULPD, held, gap), shift)), squares[to])
		build.VMOVUPD(count, counts[to])
		build.VMOVUPD(w.of(build.VADDPD, mean, shift), means[to])
	})
}
