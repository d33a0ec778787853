package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const integersEqual = 0

// toDoublesWide is toFloats in AVX-512, for integers.
func toDoublesWide(from source, to target) {
	declare(from.name+"To"+to.name+"Wide", "unpacks n cells, and makes NaN of the missing ones.")
	table := build.Load(build.Param("o"), build.GP64())
	constant := func(place int) reg.VecVirtual {
		v := build.ZMM()
		to.broadcast(operand.Mem{Base: table, Disp: 8 * place}, v)
		return v
	}
	a, b, scale, offset := constant(missingA), constant(missingB), constant(scaleBy), constant(offsetBy)
	// ORing all ones makes a NaN. If nothing is masked, this is zeros.
	nan := constant(masking)
	eachTurn(from, to, stepCells, func(in, out operand.Mem) {
		values, isA, isB := build.ZMM(), build.K(), build.K()
		from.to64(in, values)
		build.VPCMPQ(operand.Imm(integersEqual), a, values, isA)
		build.VPCMPQ(operand.Imm(integersEqual), b, values, isB)
		build.KORB(isA, isB, isA)
		build.VCVTQQ2PD(values, values)
		to.multiply(scale, values, values)
		to.plus(offset, values, values)
		build.VPORQ(nan, values, isA, values)
		build.VMOVUPD(values, out)
	})
	finishFloats()
}
