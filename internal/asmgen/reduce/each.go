package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The kernels here update one state for each value.

func fetch(from operand.Mem) vector {
	v := build.YMM()
	build.VMOVUPS(from, v)
	return v
}

// increase adds v to memory, and leaves the result in v.
func increase(at operand.Mem, v vector) {
	build.VADDPD(at, v, v)
	build.VMOVUPD(v, at)
}

func addEach(f float) {
	k := begin(f, double(), "addEach", "adds each number to its sum, and takes 1 from the count of each NaN.", "sums *float64, counts *int64")
	sums, counts := load("sums"), load("counts")
	k.loop(eachCells, func() {
		values := []vector{k.read(double(), 0), k.read(double(), 4)}
		either, flags, numbers := build.YMM(), build.GP32(), fmt.Sprint("numbers_", k.masked)
		build.VCMPPD(operand.Imm(isNaN), values[0], values[1], either)
		build.VMOVMSKPD(either, flags)
		build.TESTL(flags, flags)
		build.JZ(operand.LabelRef(numbers))
		for i, v := range values {
			minusOne := build.YMM()
			build.VCMPPD(operand.Imm(isNaN), v, v, minusOne)
			build.VANDNPD(v, minusOne, v)
			build.VPADDQ(k.cell(counts, 8, 4*i), minusOne, minusOne)
			build.VMOVDQU(minusOne, k.cell(counts, 8, 4*i))
		}
		build.Label(numbers)
		for i, v := range values {
			increase(k.cell(sums, 8, 4*i), v)
		}
	})
	end()
}

func extremeEach(f float, name string, pick binary) {
	k := begin(f, f, name+"Each", "replaces each of best that is NaN or less extreme than its value.",
		fmt.Sprintf("best *float%d", 8*f.bytes))
	best := load("best")
	k.loop(eachCells, func() {
		for i := 0; i < eachCells; i += f.lanes() {
			v, old, picked := k.read(f, i), fetch(k.cell(best, f.bytes, i)), build.YMM()
			pick(old, v, picked) // a NaN gives the first operand
			f.blend(f.numbers(old), picked, v, picked)
			build.VMOVUPS(picked, k.cell(best, f.bytes, i))
		}
	})
	end()
}
