package window

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Solver computes a window over one batch that holds whole partitions, on the calling goroutine.
type Solver struct {
	*sink
	program *eval.Program
	results []*vec.Vector
	mask    vec.Expander
	cells   []int32
}

// NewSolver returns a solver for batches that have the columns of node.Input.
func NewSolver(node *plan.Window, env *pipe.Env) *Solver {
	s := newSink(node, env)
	return &Solver{sink: s, program: eval.New(s.exprs, node.Input.Columns()), results: vec.Vectors(len(node.Calls))}
}

// Solve returns each call's result at every cell of a batch that has rows. They are valid until the next call.
func (s *Solver) Solve(ctx context.Context, b *vec.Batch) ([]*vec.Vector, error) {
	b, err := s.program.Run(b)
	if err != nil {
		return nil, err
	}
	store, only := s.newStore(spill.Cut{}, false, false), &tile{Batch: *b}
	defer store.memory.ReleaseAll()
	store.tiles, store.rows = []*tile{only}, b.Rows()
	p := &placed{cols: make([]*vec.Vector, len(s.exprs)+1)}
	if p.edges, err = store.locate(ctx, store.memory); err != nil {
		return nil, err
	}
	store.allocate(p)
	store.placeTile(p, only, new(vec.Flattener))
	if err := store.newSpan(ctx, p).evaluate(p.edges); err != nil {
		return nil, err
	}
	at := only.at
	if b.Mask != nil {
		s.cells = vec.Resize(s.cells, b.Cells())
		for cell, isRow := range s.mask.Over(b.Mask, b.Shape, b.Shape.All()).Bytes() {
			if s.cells[cell] = none; isRow != 0 {
				s.cells[cell], at = at[0], at[1:]
			}
		}
		at = s.cells
	}
	for c, result := range s.results {
		result.Gather(p.results[c], at)
		if result.Dims = b.Shape.All(); vec.CountTrue(result.Nulls) == 0 {
			result.Nulls = nil
		}
	}
	return s.results, nil
}
