package eval

import (
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// caseNode's operands are the conditions, the results, then the ELSE.
type caseNode struct {
	operands
	careful
	cond, result vec.Expander
}

func (n *caseNode) eval(f *frame) (*vec.Vector, error) {
	if result, err := n.attempt(f, &n.operands); result != nil {
		return result, err
	}
	arms := len(n.values) / 2
	n.out.Expand(n.values[2*arms], f.Shape, n.dims)
	for arm := arms - 1; arm >= 0; arm-- {
		cond := n.cond.Over(n.values[arm], f.Shape, n.dims)
		overlay(&n.out, n.result.Over(n.values[arms+arm], f.Shape, n.dims), cond.Bytes())
	}
	n.valid = true
	return &n.out, nil
}

// overlay copies src to dst where chosen is 1.
func overlay(dst, src *vec.Vector, chosen []uint8) {
	switch dst.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		choose(vec.Values[int64](dst), vec.Values[int64](src), chosen)
	case types.AsFloat32:
		choose(vec.Values[float32](dst), vec.Values[float32](src), chosen)
	case types.AsByte:
		choose(dst.Bytes(), src.Bytes(), chosen)
	case types.AsString:
		choose(vec.Values[string](dst), vec.Values[string](src), chosen)
	}
	if src.Nulls != nil {
		choose(dst.MakeNulls(), src.Nulls, chosen)
	} else if dst.Nulls != nil {
		vec.AndNot(dst.Nulls, dst.Nulls, chosen)
	}
}

// choose indexes a pair rather than branching, as conditions on data are unpredictable.
func choose[T any](dst, src []T, chosen []uint8) {
	dst, src = dst[:len(chosen)], src[:len(chosen)]
	for i, flag := range chosen {
		dst[i] = [2]T{dst[i], src[i]}[flag&1]
	}
}
