package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const isLess = 1

// replace carries the entering values up the layers, and leaves the lesser in each.
func replace(w width) {
	build.TEXT("replace"+w.suffix, build.NOSPLIT, "func(sorted, leaving, entering *float64, rows, stride, vectors int)")
	build.Pragma("noescape")
	build.Doc("replace" + w.suffix + " is Replace for some vectors of lanes. Layers are stride bytes apart.")
	parameter := func(name string) operand.Mem { return operand.Mem{Base: build.Load(build.Param(name), build.GP64())} }
	sorted, leavingAt, enteringAt := parameter("sorted"), parameter("leaving"), parameter("entering")
	stride, vectors := parameter("stride").Base, parameter("vectors").Base

	build.Label("lanes")
	at, rows := operand.Mem{Base: build.GP64()}, parameter("rows").Base
	build.MOVQ(sorted.Base, at.Base)
	leaving, entering, own := w.load(leavingAt), w.load(enteringAt), w.load(at)

	build.Label("layer")
	above, kept := w.load(at.Idx(stride, 1)), w.vector()
	build.VCMPPD(operand.Imm(isLess), leaving, own, kept)
	build.VBLENDVPD(kept, own, above, kept)
	build.VMOVUPD(w.of(build.VMINPD, kept, entering), at)
	build.VMAXPD(kept, entering, entering)
	build.VMOVAPD(above, own)
	build.ADDQ(stride, at.Base)
	build.DECQ(rows)
	build.JNZ(operand.LabelRef("layer"))

	for _, layer := range []operand.Mem{sorted, leavingAt, enteringAt} {
		build.ADDQ(operand.Imm(w.bytes), layer.Base)
	}
	build.DECQ(vectors)
	build.JNZ(operand.LabelRef("lanes"))
	build.VZEROUPPER()
	build.RET()
}
