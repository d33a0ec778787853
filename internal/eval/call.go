package eval

import (
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/vec"
)

// operands is the part of a node that evaluates what is below it, and knows
// whether its own result is still good.
type operands struct {
	typed
	nodes  []node
	values []*vec.Vector
	dims   vec.Dims // the union of the values'

	out    vec.Vector
	stamps []vec.Stamp // of the values that out was made from
	valid  bool
	turn   uint64
}

// refresh evaluates the operands, and reports whether out must be made again.
func (o *operands) refresh(f *frame) (stale bool, err error) {
	if o.valid && o.turn == f.turn {
		return false, nil
	}
	o.turn, o.dims = f.turn, 0
	for i, operand := range o.nodes {
		value, err := operand.eval(f)
		if err != nil {
			o.valid = false
			return false, err
		}
		o.valid = o.valid && value.Stamp() == o.stamps[i]
		o.values[i], o.stamps[i] = value, value.Stamp()
		o.dims |= value.Dims
	}
	return !o.valid, nil
}

// begin readies out for the values over dims.
func (o *operands) begin(f *frame) {
	o.out.Reset(o.typ, f.Shape.Cells(o.dims))
	o.out.Dims = o.dims
}

type callNode struct {
	operands
	call      *plan.Call
	expanders []vec.Expander
}

func (n *callNode) eval(f *frame) (*vec.Vector, error) {
	if n.call.Volatile && n.turn != f.turn {
		n.valid = false
	}
	if stale, err := n.refresh(f); !stale {
		return &n.out, err
	}
	if n.call.Volatile {
		n.dims = f.Shape.All()
	}
	n.begin(f)
	if n.expanders == nil {
		n.expanders = make([]vec.Expander, len(n.values))
	}
	for i, value := range n.values {
		if value.Len() > 1 || !n.call.Scalars {
			n.values[i] = n.expanders[i].Over(value, f.Shape, n.dims)
		}
	}
	err := n.call.Kernel(&n.out, n.values)
	n.out.Dims, n.valid = n.dims, err == nil
	return &n.out, err
}
