package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The kernels here fold a run into one vector, whose lanes the caller combines.
// Each keeps several totals, so that no addition waits for the one before.

func store(totals []vector, combine binary, param string) {
	for _, total := range totals[1:] {
		combine(total, totals[0], totals[0])
	}
	build.VMOVUPS(totals[0], operand.Mem{Base: load(param)})
}

// widen returns a vector's values as float64.
func (f float) widen(v vector) []vector {
	if f.bytes == 8 {
		return []vector{v}
	}
	low, high := build.YMM(), build.YMM()
	build.VCVTPS2PD(v.AsX(), low)
	build.VEXTRACTF128(operand.Imm(1), v, high.AsX())
	build.VCVTPS2PD(high.AsX(), high)
	return []vector{low, high}
}

func sum(f float) {
	k := begin(f, f, "sum", "adds up and counts the numbers.", "sums *[4]float64, counts *[8]int32")
	sums, counts := several(foldCells/4, zero), several(2, zero)
	k.loop(foldCells, func() {
		for i := range foldCells / f.lanes() {
			v := k.read(f, i*f.lanes())
			valid := f.numbers(v)
			build.VANDPS(valid, v, v)
			f.subtractInteger(valid, counts[i%2], counts[i%2])
			for half, wide := range f.widen(v) {
				total := sums[i*f.lanes()/4+half]
				build.VADDPD(wide, total, total)
			}
		}
	})
	store(sums, build.VADDPD, "sums")
	store(counts, build.VPADDD, "counts")
	end()
}

// sumAll adds in the same order as sum, so the two agree to the last bit.
func sumAll(f float) {
	name := fmt.Sprintf("sumAll%dAVX2", 8*f.bytes)
	build.TEXT(name, build.NOSPLIT, fmt.Sprintf("func(values *float%d, n int, sums *[4]float64)", 8*f.bytes))
	build.Pragma("noescape")
	build.Doc(name + " adds up the values, NaNs too.")
	k, sums := &kernel{float: f, values: load("values"), n: load("n"), at: build.GP64()}, several(foldCells/4, zero)
	build.XORQ(k.at, k.at)
	k.repeat("loop", foldCells, func() {
		for i, total := range sums {
			build.VADDPD(k.read(double(), 4*i), total, total)
		}
	})
	store(sums, build.VADDPD, "sums")
	end()
}

func extreme(f float, name string, pick binary) {
	k := begin(f, f, name, "finds the extreme of start and the numbers, for each of a vector's lanes.",
		fmt.Sprintf("start float%[1]d, lanes *float%[1]d", 8*f.bytes))
	best := several(foldCells/f.lanes(), func() vector { return f.broadcast("start") })
	k.loop(foldCells, func() {
		for i := range best {
			pick(best[i], k.read(f, i*f.lanes()), best[i]) // a NaN gives the first operand
		}
	})
	store(best, pick, "lanes")
	end()
}
