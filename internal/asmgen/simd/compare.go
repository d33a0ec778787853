package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The predicates of VCMPPS. All but the last are false for a NaN.
const (
	equal       = 0x00
	notEqual    = 0x0c
	less        = 0x11
	lessOrEqual = 0x12
	greater     = 0x1e
	unordered   = 0x03
)

var relations = []uint64{equal, notEqual, less, lessOrEqual, unordered}

// test turns x into the mask of a relation between x and y, or of its opposite.
type test func(relation uint64, x, y, seen reg.VecVirtual) (opposite bool)

func compareFloats(f floats) {
	compare("compare"+f.name, f.width, func(relation uint64, x, y, seen reg.VecVirtual) bool {
		nan := x
		if relation != unordered {
			nan = build.YMM()
			f.compare(operand.Imm(unordered), y, x, nan)
		}
		f.compare(operand.Imm(relation), y, x, x)
		build.VPOR(nan, seen, seen)
		return false
	})
}

func compareIntegers() {
	compare("compareInt64", 8, func(relation uint64, x, y, _ reg.VecVirtual) bool {
		switch relation {
		case equal, notEqual:
			build.VPCMPEQQ(y, x, x)
		case less:
			build.VPCMPGTQ(x, y, x)
		case lessOrEqual:
			build.VPCMPGTQ(y, x, x)
		default:
			build.VPXOR(x, x, x)
		}
		return relation == notEqual || relation == lessOrEqual
	})
}

func compare(name string, width int, relate test) {
	begin(name, "func("+binaryParams+") (sawNaN bool)")
	dst, a, b := fixed("dst", 1), stepped("a"), stepped("b")
	seen, ones := repeated(0), repeated(0x0101010101010101)
	loops(len(relations), func(op int) {
		var opposite bool
		masks := make([]reg.VecVirtual, width)
		for i := range masks {
			masks[i] = a.load(i)
			opposite = relate(relations[op], masks[i], b.load(i), seen)
		}
		flags := pack(masks)
		if opposite {
			build.VPANDN(ones, flags, flags)
		} else {
			build.VPAND(ones, flags, flags)
		}
		build.VMOVDQU(flags, dst.vector(0))
	}, dst, a, b)
	end(seen)
}

// pack narrows 4 or 8 vectors of masks to one vector with a byte for each mask.
// Packing works within 128-bit lanes, so the halves of each vector are then brought together.
func pack(masks []reg.VecVirtual) reg.VecVirtual {
	swapMiddle, flags := operand.Imm(0b11_01_10_00), packLanes(masks)
	build.VPERMQ(swapMiddle, flags, flags)
	build.VPSHUFD(swapMiddle, flags, flags)
	if len(masks) == 8 {
		build.VPSHUFLW(swapMiddle, flags, flags)
		build.VPSHUFHW(swapMiddle, flags, flags)
	}
	return flags
}

func packLanes(masks []reg.VecVirtual) reg.VecVirtual {
	if len(masks) == 1 {
		return masks[0]
	}
	low, high := packLanes(masks[:len(masks)/2]), packLanes(masks[len(masks)/2:])
	build.VPACKSSWB(high, low, low)
	return low
}
