package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet lets one generator write a kernel in AVX2 and in AVX-512, which
// differ in how they say which lanes of doubles an instruction is for.
type instructionSet struct {
	suffix string
	lanes  int
}

var avx2, avx512 = instructionSet{"AVX2", 4}, instructionSet{"Wide", 8}

// choice is a set of lanes: a mask register, or a vector that is all ones in them.
type choice = reg.Register

func (s instructionSet) vector() vector {
	if s == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (s instructionSet) choice() choice {
	if s == avx512 {
		return build.K()
	}
	return build.YMM()
}

func (s instructionSet) zero() vector {
	v := s.vector()
	build.VXORPD(v, v, v)
	return v
}

// doubles loads floats of either width.
func (s instructionSet) doubles(f float, from operand.Mem) vector {
	v := s.vector()
	if f.bytes == 8 {
		build.VMOVUPD(from, v)
	} else {
		build.VCVTPS2PD(from, v)
	}
	return v
}

// where returns the lanes in which a comparison holds, of those chosen if that is not nil.
func (s instructionSet) where(predicate uint64, a, b vector, among choice) choice {
	holds := s.choice()
	if s == avx512 && among != nil {
		build.VCMPPD(operand.Imm(predicate), b, a, among, holds)
		return holds
	}
	build.VCMPPD(operand.Imm(predicate), b, a, holds)
	if among != nil {
		build.VANDPD(among, holds, holds)
	}
	return holds
}

// restrict takes from a choice the lanes whose byte in memory is 0.
func (s instructionSet) restrict(chosen choice, flags operand.Mem) {
	v := s.vector()
	build.VPMOVZXBQ(flags, v)
	if s == avx512 {
		build.VPTESTMQ(v, v, chosen, chosen)
		return
	}
	build.VPCMPEQQ(s.zero(), v, v)
	build.VANDNPD(chosen, v, chosen)
}

// jumpIfNone goes to a label if no lane is chosen.
func (s instructionSet) jumpIfNone(chosen choice, label string) {
	if s == avx512 {
		build.KORTESTB(chosen, chosen)
	} else {
		build.VTESTPD(chosen, chosen)
	}
	build.JZ(operand.LabelRef(label))
}

// jumpIfZero goes to a label if all of a vector's bits are 0.
func (s instructionSet) jumpIfZero(v vector, label string) {
	if s == avx512 {
		set := build.K()
		build.VPTESTMQ(v, v, set)
		s.jumpIfNone(set, label)
		return
	}
	build.VPTEST(v, v)
	build.JZ(operand.LabelRef(label))
}

// replace copies the chosen lanes of src to dst.
func (s instructionSet) replace(chosen choice, src, dst vector) {
	if s == avx512 {
		build.VMOVAPD(src, chosen, dst)
	} else {
		build.VBLENDVPD(chosen, src, dst, dst)
	}
}

// distance makes v its distance from a centre in the chosen lanes, and 0 in the others.
func (s instructionSet) distance(chosen choice, centre, v vector) {
	if s == avx512 {
		build.VSUBPD_Z(centre, v, chosen, v)
		return
	}
	build.VSUBPD(centre, v, v)
	build.VANDPD(chosen, v, v)
}

// counter returns a function that takes 1 from the chosen lanes of a vector of integers.
func (s instructionSet) counter() func(chosen choice, counts vector) {
	if s == avx2 {
		return func(chosen choice, counts vector) { build.VPADDQ(chosen, counts, counts) }
	}
	minusOne := s.zero()
	build.VPTERNLOGQ(operand.Imm(0xff), minusOne, minusOne, minusOne)
	return func(chosen choice, counts vector) { build.VPADDQ(minusOne, counts, chosen, counts) }
}
