package eval

import (
	"github.com/ravelsql/ravel/internal/data/vec"
)

type logicNode struct {
	operands
	careful
	or       bool
	expander vec.Expander
	possible []uint8 // true or NULL
}

func (n *logicNode) eval(f *frame) (*vec.Vector, error) {
	if result, err := n.attempt(f, &n.operands); result != nil {
		return result, err
	}
	n.begin(f)
	// AND and OR each combine two planes alike: "is true", and "is not false".
	certain, combine := n.out.Bytes(), vec.And
	if n.or {
		combine = vec.Or
	}
	n.possible = n.possible[:0]
	for i, value := range n.values {
		value = n.expander.Over(value, f.Shape, n.dims)
		n.combinePossible(value, i == 0, combine)
		if i == 0 {
			copy(certain, value.Bytes())
		} else {
			combine(certain, certain, value.Bytes())
		}
	}
	if len(n.possible) > 0 {
		vec.AndNot(n.out.MakeNulls(), n.possible[:len(certain)], certain)
	}
	n.valid = true
	return &n.out, nil
}

// combinePossible folds a value into the second plane, which exists from the first NULL on.
func (n *logicNode) combinePossible(value *vec.Vector, first bool, combine func(dst, a, b []uint8)) {
	size := n.out.Len()
	if len(n.possible) == 0 {
		if value.Nulls == nil {
			return
		}
		n.possible = append(append(n.possible, n.out.Bytes()...), value.Bytes()...)
	}
	plane, operand := n.possible[:size], value.Bytes()
	if value.Nulls != nil {
		operand = n.possible[size:]
		vec.Or(operand, value.Bytes(), value.Nulls)
	}
	if first {
		copy(plane, operand)
	} else {
		combine(plane, plane, operand)
	}
}
