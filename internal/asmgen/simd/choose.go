package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// choose writes the kernel for values of a width. spread widens flags to that.
func choose(width int, spread instruction, isZero func(b, a, dst operand.Op)) {
	begin(fmt.Sprint("choose", 8*width), "func(n int, dst, flags, a, b *byte, aStep, bStep uintptr)")
	dst, flags, a, b, zero := fixed("dst", width), fixed("flags", 1), stepped("a"), stepped("b"), repeated(0)
	loops(1, func(int) {
		for i := range width {
			x, unset := a.load(i), build.YMM()
			spread(flags.at(i*vectorBytes/width), unset)
			isZero(zero, unset, unset)
			build.VPBLENDVB(unset, b.vector(i), x, x)
			build.VMOVDQU(x, dst.vector(i))
		}
	}, dst, flags, a, b)
	end(nil)
}

// skippingNaN makes an operator of VMINPS or its kin, which give their second source unless the first beats it.
func (f floats) skippingNaN(extreme instruction) instruction {
	return three(func(b, a, dst operand.Op) {
		other, best, missing := copyOf(b), build.YMM(), build.YMM()
		extreme(a, other, best)
		f.compare(operand.Imm(unordered), a, a, missing)
		build.VPBLENDVB(missing, other, best, dst)
	})
}

func anyOutside(f floats) {
	begin("anyOutside"+f.name, "func(n int, a *byte, low, high uint64) bool")
	a, seen, low, high := fixed("a", f.width), repeated(0), broadcast(param("low")), broadcast(param("high"))
	loops(1, func(int) {
		for i := range f.width {
			x, under := a.load(i), build.YMM()
			f.compare(operand.Imm(less), low, x, under)
			f.compare(operand.Imm(greater), high, x, x)
			build.VPOR(under, x, x)
			build.VPOR(x, seen, seen)
		}
	}, a)
	end(seen)
}
