package eval

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// stripCells lets a few vectors of float64 share the L1 cache, which is three times as fast as the next.
	stripCells = 1024
	// leastRun is the shortest strip that is worth its calls to kernels.
	leastRun = 256
)

// strips evaluates a call on numbers together with the deferred calls below it, a
// strip of cells at a time. Only the last result is ever as large as the tile.
type strips struct {
	steps  []step
	leaves []leaf
	run    int // no strip crosses a multiple of this
	result vec.Vector

	// Kept from tile to tile: a view for each leaf, and the results that no later step reads.
	views, spare []*vec.Vector
}

type step struct {
	*callNode
	out *vec.Vector
}

// leaf is an operand that is held whole. Each of its values stands for some cells in a row.
type leaf struct {
	whole, view *vec.Vector
	repeats     int
}

func (s *strips) evaluate(f *frame, root *callNode) error {
	cells := root.out.Len()
	s.steps, s.leaves, s.run = s.steps[:0], s.leaves[:0], cells
	s.plan(f, root, &s.result)
	size := cells
	if len(s.steps) > 1 || s.run < cells {
		size = (s.run-1)/((s.run-1)/stripCells+1) + 1
		size += -size & 31 // the kernels are fastest on whole blocks
	}
	for lo, hi := 0, 0; lo < cells; lo = hi {
		hi = min(lo+size, lo-lo%s.run+s.run)
		for _, l := range s.leaves {
			if l.repeats == 1 {
				l.view.View(l.whole, lo, hi)
			} else {
				l.view.View(l.whole, lo/l.repeats, lo/l.repeats+1)
			}
		}
		s.result.View(&root.out, lo, hi)
		s.result.Nulls = nil
		for _, st := range s.steps {
			if st.callNode != root {
				st.out.Reset(st.typ, hi-lo)
			}
			if err := st.call.Kernel(st.out, st.args); err != nil {
				return err
			}
		}
		if s.result.Nulls != nil {
			copy(root.out.MakeNulls()[lo:hi], s.result.Nulls)
		}
	}
	return nil
}

// plan lists the steps that compute n, and returns where they leave it: in out, unless that is nil.
func (s *strips) plan(f *frame, n *callNode, out *vec.Vector) *vec.Vector {
	for i := range n.nodes {
		if call := n.owing(i); call != nil {
			n.args[i] = s.plan(f, call, nil)
		} else if n.firsts[i] == i {
			n.args[i] = s.addLeaf(f, n, i)
		} else {
			n.args[i] = n.args[n.firsts[i]]
		}
	}
	if last := len(s.spare) - 1; out == nil && last >= 0 {
		out, s.spare = s.spare[last], s.spare[:last]
	} else if out == nil {
		out = new(vec.Vector)
	}
	for i, arg := range n.args {
		if n.owing(i) != nil {
			s.spare = append(s.spare, arg)
		}
	}
	s.steps = append(s.steps, step{n, out})
	return out
}

func (s *strips) addLeaf(f *frame, n *callNode, operand int) *vec.Vector {
	value := n.values[operand]
	if value.Len() == 1 {
		return value
	}
	// A function of latitude is a single value along each row, and needs no expanding.
	inner := f.Shape.Cells(n.dims &^ (vec.Dim(bits.Len32(uint32(f.Shape.Varying(value.Dims)))) - 1))
	if len(s.views) == len(s.leaves) {
		s.views = append(s.views, new(vec.Vector))
	}
	l := leaf{value, s.views[len(s.leaves)], inner}
	if inner >= leastRun && inner*value.Len() == f.Shape.Cells(n.dims) {
		s.run = min(s.run, inner)
	} else {
		l.whole, l.repeats = n.expanders[operand].Over(value, f.Shape, n.dims), 1
	}
	s.leaves = append(s.leaves, l)
	return l.view
}
