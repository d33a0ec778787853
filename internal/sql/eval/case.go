package eval

import (
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// caseNode's operands are the conditions, the results, then the ELSE.
type caseNode struct {
	operands
	careful
	expanders []vec.Expander
}

func (n *caseNode) eval(f *frame) (*vec.Vector, error) {
	if result, err := n.attempt(f, &n.operands); result != nil {
		return result, err
	}
	valuesOf := func(operand int) *vec.Vector {
		if value := n.values[operand]; value.Len() == 1 {
			return value
		}
		return n.expanders[operand].Over(n.values[operand], f.Shape, n.dims)
	}
	n.begin(f)
	arms := len(n.values) / 2
	for arm, otherwise := arms-1, valuesOf(2*arms); arm >= 0; arm, otherwise = arm-1, &n.out {
		cond := n.expanders[arm].Over(n.values[arm], f.Shape, n.dims)
		choose(&n.out, cond.Bytes(), valuesOf(arms+arm), otherwise)
	}
	n.valid = true
	return &n.out, nil
}

// choose sets dst to a where a flag is 1, and to b elsewhere. b can be dst.
func choose(dst *vec.Vector, flags []uint8, a, b *vec.Vector) {
	switch dst.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		chooseValues[int64](dst, flags, a, b)
	case types.AsFloat32:
		chooseValues[float32](dst, flags, a, b)
	case types.AsByte:
		chooseValues[uint8](dst, flags, a, b)
	case types.AsString:
		chooseValues[string](dst, flags, a, b)
	}
	if aNulls, bNulls := a.Nulls, b.Nulls; aNulls != nil || bNulls != nil {
		simd.Choose(dst.MakeNulls(), flags, orNone(aNulls), orNone(bNulls))
	}
}

func chooseValues[T vec.Element](dst *vec.Vector, flags []uint8, a, b *vec.Vector) {
	simd.Choose(vec.Values[T](dst), flags, vec.Values[T](a), vec.Values[T](b))
}

var noNull = []uint8{0}

func orNone(nulls []uint8) []uint8 {
	if nulls == nil {
		return noNull
	}
	return nulls
}
