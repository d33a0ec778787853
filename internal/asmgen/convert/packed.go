package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// integersToFloats looks for missing cells at their own width, and widens a mask only where it finds one.
func integersToFloats(from source, to target) {
	declare(from.name+"To"+to.name, "unpacks n cells, and makes NaN of the missing ones.")
	stored, table := widths[from.size], build.Load(build.Param("o"), build.GP64())
	constant := func(place int, broadcast unary) reg.VecVirtual {
		v := build.YMM()
		broadcast(operand.Mem{Base: table, Disp: 8 * place}, v)
		return v
	}
	a, b := constant(missingA, stored.broadcast), constant(missingB, stored.broadcast)
	scale, offset := constant(scaleBy, to.broadcast), constant(offsetBy, to.broadcast)
	// Of the bits that a comparison gives, those of eight cells count, or none.
	counted := build.GP32()
	build.MOVL(operand.U32(1<<(stepCells*from.size)-1), counted)
	build.ANDL(operand.Mem{Base: table, Disp: 8 * masking}, counted)
	turn := func(v reg.VecVirtual) operand.Op {
		if from.size*stepCells == vectorBytes {
			return v
		}
		return v.AsX()
	}
	eachTurn(from, to, stepCells, func(in, out operand.Mem) {
		mask, second, flags := build.YMM(), build.YMM(), build.GP32()
		stored.load(in, turn(second))
		stored.equal(turn(a), turn(second), turn(mask))
		stored.equal(turn(b), turn(second), turn(second))
		build.VPOR(turn(second), turn(mask), turn(mask))
		build.VPMOVMSKB(turn(mask), flags)
		results := make([]reg.VecVirtual, stepCells*to.size/vectorBytes)
		for i := range results {
			results[i] = from.floats(in.Offset(i*vectorBytes/to.size*from.size), to)
			to.multiply(scale, results[i], results[i])
			to.plus(offset, results[i], results[i])
		}
		build.TESTL(counted, flags)
		build.JZ(operand.LabelRef("store"))
		for i, wide := range stored.widen(mask, to) {
			build.VPOR(wide, results[i], results[i]) // all ones is a NaN
		}
		build.Label("store")
		for i, result := range results {
			build.VMOVDQU(result, out.Offset(i*vectorBytes))
		}
	})
	finishFloats()
}

// floats loads a vector of integer cells.
func (from source) floats(in operand.Mem, to target) reg.VecVirtual {
	v := build.YMM()
	if to.size == 4 {
		from.to32(in, v)
		build.VCVTDQ2PS(v, v)
	} else {
		from.to32(in, v.AsX())
		build.VCVTDQ2PD(v.AsX(), v)
	}
	return v
}

// width is the instructions for integers of one size.
type width struct {
	size                        int
	broadcast, load, to32, to64 unary
	equal                       binary
}

var widths = map[int]width{
	1: {1, fixed(build.VPBROADCASTB), build.VMOVQ, fixed(build.VPMOVSXBD), fixed(build.VPMOVSXBQ), func(b, a, dst operand.Op) { build.VPCMPEQB(b, a, dst) }},
	2: {2, fixed(build.VPBROADCASTW), build.VMOVDQU, fixed(build.VPMOVSXWD), fixed(build.VPMOVSXWQ), func(b, a, dst operand.Op) { build.VPCMPEQW(b, a, dst) }},
	4: {4, fixed(build.VPBROADCASTD), build.VMOVDQU, nil, fixed(build.VPMOVSXDQ), func(b, a, dst operand.Op) { build.VPCMPEQD(b, a, dst) }},
}

// widen returns the mask of eight cells in the lanes of a target.
func (w width) widen(mask reg.VecVirtual, to target) []reg.VecVirtual {
	low, high := build.YMM(), build.YMM()
	switch {
	case w.size == to.size:
		return []reg.VecVirtual{mask}
	case to.size == 4:
		w.to32(mask.AsX(), low)
		return []reg.VecVirtual{low}
	case w.size == 4:
		build.VEXTRACTI128(operand.Imm(1), mask, high.AsX())
	default:
		build.VPSRLDQ(operand.Imm(uint64(4*w.size)), mask.AsX(), high.AsX())
	}
	w.to64(mask.AsX(), low)
	w.to64(high.AsX(), high)
	return []reg.VecVirtual{low, high}
}
