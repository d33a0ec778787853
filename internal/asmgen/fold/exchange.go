package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// exchange takes a layer of 64 bytes in each turn. Adding the run's bit to an offset that has it skips every other run.
func exchange(w width) {
	const layerBytes = 64
	build.TEXT("exchange"+w.suffix, build.NOSPLIT, "func(lower, upper *uint64, size, run int)")
	build.Pragma("noescape")
	build.Doc("exchange" + w.suffix + " is exchange for size bytes, in runs whose bytes are a power of two.")
	parameter := func(name string) operand.Mem { return operand.Mem{Base: build.Load(build.Param(name), build.GP64())} }
	lower, upper, size, run := parameter("lower"), parameter("upper"), parameter("size").Base, parameter("run").Base
	at, skip := build.GP64(), build.GP64()
	build.XORQ(at, at)

	build.Label("layer")
	for offset := 0; offset < layerBytes; offset += int(w.bytes) {
		first, second := lower.Idx(at, 1).Offset(offset), upper.Idx(at, 1).Offset(offset)
		x, y := w.load(first), w.load(second)
		build.VMOVUPD(w.of(build.VMINPD, x, y), first)
		build.VMOVUPD(w.of(build.VMAXPD, x, y), second)
	}
	build.ADDQ(operand.Imm(layerBytes), at)
	build.MOVQ(at, skip)
	build.ANDQ(run, skip)
	build.ADDQ(skip, at)
	build.CMPQ(at, size)
	build.JLT(operand.LabelRef("layer"))
	build.VZEROUPPER()
	build.RET()
}
