// Command rank generates the AVX2 and AVX-512 kernels of internal/sql/aggregate/internal/rank.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../sql/aggregate/internal/rank/kernels_amd64.s -stubs ../../sql/aggregate/internal/rank/kernels_amd64.go -pkg rank

const (
	lanes = 16
	// Comparisons of floats, which a NaN fails.
	atMost, above = 0x12, 0x1e
)

type instruction func(...operand.Op)

// float is the instructions for one width of float.
type float struct {
	bytes                              int
	compare, least, greatest, subtract instruction
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	for _, f := range []float{
		{4, build.VCMPPS, build.VMINPS, build.VMAXPS, build.VPSUBD},
		{8, build.VCMPPD, build.VMINPD, build.VMAXPD, build.VPSUBQ},
	} {
		f.split("AVX2", 32, build.YMM)
		f.split("Wide", 64, build.ZMM)
	}
	build.Generate()
}

// tally is the registers of one vector of lanes.
type tally struct{ pivot, count, below, above reg.VecVirtual }

// split takes at most 64 bytes of each row at a time, so that its tallies stay in registers.
func (f float) split(suffix string, width int, vector func() reg.VecVirtual) {
	name, element := fmt.Sprint("split", 8*f.bytes, suffix), fmt.Sprint("float", 8*f.bytes)
	build.TEXT(name, build.NOSPLIT, fmt.Sprintf("func(values *%[1]s, rows, stride int, tallies *[4][%[2]d]%[1]s)", element, lanes))
	build.Pragma("noescape")
	build.Doc(name + " adds rows, which are stride bytes apart, to the tallies: pivots, counts as integers, and the nearest values below and above.")
	stride, tallies := build.Load(build.Param("stride"), build.GP64()), build.Load(build.Param("tallies"), build.GP64())
	minusOne := vector()
	if width == 64 {
		build.VPTERNLOGD(operand.Imm(0xff), minusOne, minusOne, minusOne)
	}
	for start := 0; start < lanes*f.bytes; start += 64 {
		var all []tally
		exchange := func(move func(at operand.Mem, v reg.VecVirtual)) {
			for i, t := range all {
				for field, v := range []reg.VecVirtual{t.pivot, t.count, t.below, t.above} {
					move(operand.Mem{Base: tallies, Disp: field*lanes*f.bytes + start + i*width}, v)
				}
			}
		}
		for range 64 / width {
			all = append(all, tally{vector(), vector(), vector(), vector()})
		}
		exchange(func(at operand.Mem, v reg.VecVirtual) { build.VMOVUPS(at, v) })
		row, rows := build.Load(build.Param("values"), build.GP64()), build.Load(build.Param("rows"), build.GP64())
		label := fmt.Sprint("row_", start)
		build.Label(label)
		for i, t := range all {
			value := vector()
			build.VMOVUPS(operand.Mem{Base: row, Disp: start + i*width}, value)
			if width == 64 {
				f.tallyWide(t, value, minusOne)
			} else {
				f.tallyAVX2(t, value)
			}
		}
		build.ADDQ(stride, row)
		build.DECQ(rows)
		build.JNZ(operand.LabelRef(label))
		exchange(func(at operand.Mem, v reg.VecVirtual) { build.VMOVUPS(v, at) })
	}
	build.VZEROUPPER()
	build.RET()
}

func (f float) tallyWide(t tally, value, minusOne reg.VecVirtual) {
	low, high := build.K(), build.K()
	f.compare(operand.Imm(atMost), t.pivot, value, low)
	f.compare(operand.Imm(above), t.pivot, value, high)
	f.subtract(minusOne, t.count, low, t.count)
	f.greatest(value, t.below, low, t.below)
	f.least(value, t.above, high, t.above)
}

// tallyAVX2 hides a value by making it a NaN, for which the minimum and the maximum keep their second operand.
func (f float) tallyAVX2(t tally, value reg.VecVirtual) {
	low, high := build.YMM(), build.YMM()
	f.compare(operand.Imm(atMost), t.pivot, value, low)
	f.compare(operand.Imm(above), t.pivot, value, high)
	f.subtract(low, t.count, t.count)
	build.VORPS(value, high, high)
	build.VORPS(value, low, low)
	f.greatest(t.below, high, t.below)
	f.least(t.above, low, t.above)
}
