// Command reduce generates the AVX2 and AVX-512 kernels of internal/sql/aggregate/internal/reduce.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../sql/aggregate/internal/reduce/kernels_amd64.s -stubs ../../sql/aggregate/internal/reduce/kernels_amd64.go -pkg reduce

const (
	vectorBytes = 32
	foldCells   = 16 // in each turn of a kernel that folds a run into one state
	eachCells   = 8  // in each turn of one that has a state for each cell

	// Comparisons of floats.
	isNaN, isNumber = 3, 7
)

type (
	vector = reg.VecVirtual
	binary func(...operand.Op)
)

// float is the instructions for one width of float.
type float struct {
	bytes              uint8
	compare            binary
	least, greatest    binary
	subtractInteger    binary
	widenMask          binary
	blend              func(mask, ifSet, ifClear, dst operand.Op)
	broadcastParameter binary
}

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	for _, f := range []float{single(), double()} {
		sum(f)
		sumAll(f)
		sumWide(f)
		sumAllWide(f)
		extreme(f, "min", f.least)
		extreme(f, "max", f.greatest)
		addEach(f)
		for _, with := range []partner{alone, paired, steady} {
			moments(avx2, f, with)
			moments(avx512, f, with)
		}
		extremeEach(f, "min", f.least)
		extremeEach(f, "max", f.greatest)
	}
	build.Generate()
}

func single() float {
	return float{4, build.VCMPPS, build.VMINPS, build.VMAXPS, build.VPSUBD, build.VPMOVZXBD, build.VBLENDVPS, build.VBROADCASTSS}
}

func double() float {
	return float{8, build.VCMPPD, build.VMINPD, build.VMAXPD, build.VPSUBQ, build.VPMOVZXBQ, build.VBLENDVPD, build.VBROADCASTSD}
}

func (f float) lanes() int { return vectorBytes / int(f.bytes) }

// kernel is a function over n values and an optional mask.
type kernel struct {
	float
	values, mask, n, at reg.Register
	one                 vector // the integer 1 in each lane of the masks that it widens
	masked              bool   // in the loop being written
}

func begin(f, lanes float, name, doc, params string) *kernel {
	name = fmt.Sprintf("%s%dAVX2", name, 8*f.bytes)
	build.TEXT(name, build.NOSPLIT, fmt.Sprintf("func(values *float%d, mask *uint8, n int, %s)", 8*f.bytes, params))
	build.Pragma("noescape")
	build.Doc(name + " " + doc)
	k := &kernel{float: f, values: load("values"), mask: load("mask"), n: load("n"), at: build.GP64(), one: zero()}
	minusOne := zero()
	build.VPCMPEQB(minusOne, minusOne, minusOne)
	lanes.subtractInteger(minusOne, k.one, k.one)
	return k
}

func load(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }

func zero() vector {
	v := build.YMM()
	build.VPXOR(v, v, v)
	return v
}

func several(n int, create func() vector) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		vectors[i] = create()
	}
	return vectors
}

// broadcast fills a vector with a float parameter.
func (f float) broadcast(param string) vector {
	v := build.YMM()
	f.broadcastParameter(address(param), v)
	return v
}

func address(param string) operand.Mem {
	resolved, err := build.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// loop writes body twice, with and without the mask. n is a positive multiple of step.
func (k *kernel) loop(step uint64, body func()) {
	build.XORQ(k.at, k.at)
	build.TESTQ(k.mask, k.mask)
	build.JNZ(operand.LabelRef("masked"))
	for _, label := range []string{"unmasked", "masked"} {
		k.masked = label == "masked"
		k.repeat(label, step, body)
		if !k.masked {
			build.JMP(operand.LabelRef("done"))
		}
	}
	build.Label("done")
}

func (k *kernel) repeat(label string, step uint64, body func()) {
	build.Label(label)
	body()
	build.ADDQ(operand.Imm(step), k.at)
	build.CMPQ(k.at, k.n)
	build.JLT(operand.LabelRef(label))
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

// cell addresses an element of an array, some cells after the loop's position.
func (k *kernel) cell(base reg.Register, bytes uint8, offset int) operand.Mem {
	return operand.Mem{Base: base, Index: k.at, Scale: bytes, Disp: offset * int(bytes)}
}

// read loads a vector of values as the given floats, with NaN where the mask is 0.
func (k *kernel) read(as float, offset int) vector {
	v := build.YMM()
	if as.bytes == k.bytes {
		build.VMOVUPS(k.cell(k.values, k.bytes, offset), v)
	} else {
		build.VCVTPS2PD(k.cell(k.values, k.bytes, offset), v)
	}
	if k.masked {
		hidden := build.YMM()
		as.widenMask(k.cell(k.mask, 1, offset), hidden)
		as.subtractInteger(k.one, hidden, hidden) // 0 becomes all ones, which is a NaN
		build.VORPS(hidden, v, v)
	}
	return v
}

// numbers returns all ones in the lanes that are not NaN.
func (f float) numbers(v vector) vector {
	valid := build.YMM()
	f.compare(operand.Imm(isNumber), v, v, valid)
	return valid
}
