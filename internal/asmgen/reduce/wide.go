package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The AVX-512 sums add in the same order as the AVX2 ones, so the two agree to the last bit.

const wideLanes = 8

func zeroWide() vector {
	v := build.ZMM()
	build.VPXORQ(v, v, v)
	return v
}

// readWide loads a vector of values as float64.
func (k *kernel) readWide(offset int) vector {
	v := build.ZMM()
	if k.bytes == 8 {
		build.VMOVUPD(k.cell(k.values, 8, offset), v)
	} else {
		build.VCVTPS2PD(k.cell(k.values, 4, offset), v)
	}
	return v
}

func storeWideSums(sums []vector) {
	var halves []vector
	for _, total := range sums {
		for half := range uint64(2) {
			v := build.YMM()
			build.VEXTRACTF64X4(operand.Imm(half), total, v)
			halves = append(halves, v)
		}
	}
	store(halves, build.VADDPD, "sums")
}

func beginWide(f float, name, params string) *kernel {
	name = fmt.Sprint(name, 8*f.bytes)
	build.TEXT(name+"Wide", build.NOSPLIT, fmt.Sprintf("func(values *float%d, %s)", 8*f.bytes, params))
	build.Pragma("noescape")
	build.Doc(name + "Wide is " + name + "AVX2 in AVX-512.")
	return &kernel{float: f, values: load("values"), n: load("n"), at: build.GP64()}
}

func sumWide(f float) {
	k := beginWide(f, "sum", "mask *uint8, n int, sums *[4]float64, counts *[8]int32")
	k.mask = load("mask")
	sums, counts, minusOne := several(foldCells/wideLanes, zeroWide), several(foldCells/wideLanes, zeroWide), zeroWide()
	build.VPTERNLOGQ(operand.Imm(0xff), minusOne, minusOne, minusOne)
	k.loop(foldCells, func() {
		for i := range sums {
			v, valid := k.readWide(i*wideLanes), build.K()
			build.VCMPPD(operand.Imm(isNumber), v, v, valid)
			if k.masked {
				flags := build.ZMM()
				build.VPMOVZXBQ(k.cell(k.mask, 1, i*wideLanes), flags)
				build.VPTESTMQ(flags, flags, valid, valid)
			}
			build.VADDPD(v, sums[i], valid, sums[i])
			build.VPSUBQ(minusOne, counts[i], valid, counts[i])
		}
	})
	storeWideSums(sums)
	build.VPADDQ(counts[1], counts[0], counts[0])
	build.VPMOVQD(counts[0], operand.Mem{Base: load("counts")})
	end()
}

func sumAllWide(f float) {
	k, sums := beginWide(f, "sumAll", "n int, sums *[4]float64"), several(foldCells/wideLanes, zeroWide)
	build.XORQ(k.at, k.at)
	k.repeat("loop", foldCells, func() {
		for i, total := range sums {
			build.VADDPD(k.readWide(i*wideLanes), total, total)
		}
	})
	storeWideSums(sums)
	end()
}
