// Command zstandard generates the kernels of storage/internal/codec/internal/zstandard.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run . -out ../../../storage/internal/codec/internal/zstandard/kernels_amd64.s -stubs ../../../storage/internal/codec/internal/zstandard/kernels_amd64.go -pkg zstandard

const vectorBytes, laneBytes = 32, 16

func main() {
	build.ConstraintExpr("amd64,!noasm,!ravel_portable")
	sequences()
	huffman()
	build.Generate()
}

func label(name string) operand.LabelRef { return operand.LabelRef(name) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func sum(a, b reg.Register, offset int) operand.Mem {
	return operand.Mem{Base: a, Index: b, Scale: 1, Disp: offset}
}

// spill keeps a value on the stack, as the loops need every register.
func spill(value reg.Register) operand.Mem {
	local := build.AllocLocal(8)
	build.MOVQ(value, local)
	return local
}

// bounds returns the addresses of a slice's start, and of a margin before its end.
func bounds(name string, margin int) (start, limit operand.Mem) {
	base := build.Load(build.Param(name).Base(), build.GP64())
	end := build.Load(build.Param(name).Len(), build.GP64())
	build.LEAQ(sum(base, end, -margin), end)
	return spill(base), spill(end)
}

func address(field gotypes.Component) operand.Mem {
	resolved, err := field.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}
