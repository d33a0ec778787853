package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const integersDiffer = 4

// toDoublesWide is integersToFloats in AVX-512.
func toDoublesWide(from source, to target) {
	declare(from.name+"To"+to.name+"Wide", "unpacks n cells, and makes NaN of the missing ones.")
	table := build.Load(build.Param("o"), build.GP64())
	constant := func(place int) reg.VecVirtual {
		v := build.ZMM()
		to.broadcast(operand.Mem{Base: table, Disp: 8 * place}, v)
		return v
	}
	a, b, scale, offset := constant(missingA), constant(missingB), constant(scaleBy), constant(offsetBy)
	// If nothing is masked, both become a value that no cell has.
	unmasked, impossible, nan, mask := build.K(), build.ZMM(), build.ZMM(), constant(masking)
	build.VPTERNLOGQ(operand.Imm(0xff), nan, nan, nan)
	build.VPSLLQ(operand.Imm(63), nan, impossible)
	build.VPTESTNMQ(mask, mask, unmasked)
	build.VMOVDQA64(impossible, unmasked, a)
	build.VMOVDQA64(impossible, unmasked, b)
	eachTurn(from, to, stepCells, func(in, out operand.Mem) {
		values, unpacked, present := build.ZMM(), build.ZMM(), build.K()
		from.to64(in, values)
		build.VPCMPQ(operand.Imm(integersDiffer), a, values, present)
		build.VPCMPQ(operand.Imm(integersDiffer), b, values, present, present)
		build.VCVTQQ2PD(values, values)
		to.multiply(scale, values, values)
		build.VMOVAPD(nan, unpacked)
		to.plus(offset, values, present, unpacked)
		build.VMOVUPD(unpacked, out)
	})
	finishFloats()
}
