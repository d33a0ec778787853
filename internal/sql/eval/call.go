package eval

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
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
	o.turn, o.dims, o.valid = f.turn, 0, o.valid && !f.off.Has(shortcut.KeptResults)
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
	args      []*vec.Vector
	expanders []vec.Expander
	// firsts holds where each operand first occurs. To visit both sides of x + x would double the work at each level.
	firsts []int

	// A deferred call has one reader, which may take it in strips. Until then its values are owed, and out is empty.
	deferred, owed bool
	strips         *strips
}

func newCallNode(call *plan.Call, o operands) *callNode {
	count := len(o.nodes)
	n := &callNode{operands: o, call: call, args: make([]*vec.Vector, count), expanders: make([]vec.Expander, count), firsts: make([]int, count)}
	places := map[node]int{}
	for i, operand := range slices.Backward(o.nodes) {
		places[operand] = i
	}
	for i, operand := range o.nodes {
		n.firsts[i] = places[operand]
	}
	return n
}

// inStrips reports whether the kernel is one of the simple loops over numbers.
func (n *callNode) inStrips() bool { return n.call.Scalars && n.typ.IsNumeric() }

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
	if n.deferred && !f.off.Has(shortcut.Strips) {
		n.out.Reset(n.typ, 0)
		n.out.Dims, n.valid, n.owed = n.dims, true, true
		return &n.out, nil
	}
	return &n.out, n.compute(f)
}

func (n *callNode) compute(f *frame) error {
	n.valid = false
	if err := n.settleOperands(f); err != nil {
		return err
	}
	n.begin(f)
	err := n.runKernel(f)
	n.out.Dims, n.valid, n.owed = n.dims, err == nil, false
	return err
}

// owing returns an operand if it is a call whose values are owed, but only where it first occurs.
func (n *callNode) owing(operand int) *callNode {
	if call, ok := n.nodes[operand].(*callNode); ok && call.owed && n.firsts[operand] == operand {
		return call
	}
	return nil
}

// settleOperands computes the owed calls that are too small for n's strips. So they are kept for the next tile, too.
func (n *callNode) settleOperands(f *frame) error {
	cells := f.Shape.Cells(n.dims)
	for i := range n.nodes {
		if call := n.owing(i); call != nil {
			settle := call.compute
			if cells >= leastRun && f.Shape.Cells(call.dims) == cells {
				settle = call.settleOperands
			}
			if err := settle(f); err != nil {
				return err
			}
		}
		n.stamps[i] = n.values[i].Stamp()
	}
	return nil
}

func (n *callNode) runKernel(f *frame) error {
	if n.inStrips() && n.out.Len() >= leastRun && !f.off.Has(shortcut.Strips) {
		if n.strips == nil {
			n.strips = new(strips)
		}
		return n.strips.evaluate(f, n)
	}
	for i, value := range n.values {
		if n.args[i] = value; value.Len() > 1 || !n.call.Scalars {
			n.args[i] = n.expanders[i].Over(value, f.Shape, n.dims)
		}
	}
	return n.call.Kernel(&n.out, n.args)
}
