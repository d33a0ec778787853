package grid

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// held is the Cells of values in memory, in C order.
type held struct {
	values  *vec.Vector
	lengths []int
}

// Held returns a variable of values in memory, in C order. A Coordinate of one dimension is an axis.
func Held(name string, role Role, dims []*Dim, values *vec.Vector) *Variable {
	cells := &held{values, Lengths(dims)}
	v := &Variable{Name: name, Role: role, Type: values.Type, Dims: dims, Chunks: cells.Edges(), Seekable: true, Cells: cells}
	if role == Coordinate && len(dims) == 1 {
		v.Axis = NewLazy[*vec.Vector]()
		v.Axis.kept.Store(&values)
	}
	return v
}

func (h *held) Type() types.Type               { return h.values.Type }
func (*held) Remote() bool                     { return false }
func (*held) Arrays(Box) iter.Seq2[Cells, Box] { return NoArrays }

func (h *held) Edges() []Edges {
	edges := make([]Edges, len(h.lengths))
	for d, n := range h.lengths {
		edges[d] = Edges{Len: n, Step: max(n, 1)}
	}
	return edges
}

func (h *held) Read(_ context.Context, _ Worker, box Box, dst *vec.Vector) error {
	dst.Reset(h.values.Type, box.Cells()) // for the room
	dst.Reset(h.values.Type, 0)
	var run vec.Vector
	for r := range box.Flat(h.lengths) {
		run.View(h.values, r.Lo, r.Hi)
		dst.Append(&run)
	}
	return nil
}
