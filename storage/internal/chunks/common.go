package chunks

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// common is the Cells of a variable of which each file of a set has a copy.
type common struct {
	grid.Cells
	check   func(context.Context, *Session) (verdict, err error)
	verdict *grid.Lazy[error]
}

// Common returns cells that cannot be read until check has passed. Its verdict is
// kept, but not a failure to reach one.
func Common(cells grid.Cells, check func(context.Context, *Session) (verdict, err error)) grid.Cells {
	return &common{cells, check, grid.NewLazy[error]()}
}

func (c *common) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	verdict, err := c.verdict.Get(ctx, func() (verdict, err error) { return c.check(ctx, readerOf(w).session) })
	switch {
	case err != nil:
		return err
	case verdict != nil:
		return verdict
	}
	return c.Cells.Read(ctx, w, box, dst)
}

// Same reports whether two variables of one shape are equal, a piece at a time.
func (s *Session) Same(ctx context.Context, a, b *grid.Variable, equal func(a, b *vec.Vector) bool) (bool, error) {
	session := s.scratch()
	defer session.Close()
	first, second := session.NewReader(a, grid.Revisited, nil), session.NewReader(b, grid.Revisited, nil)
	defer first.Close()
	defer second.Close()
	var these, those vec.Vector
	for box := range strips(a.Chunks) {
		if err := first.Read(ctx, box, &these); err != nil {
			return false, err
		}
		if err := second.Read(ctx, box, &those); err != nil || !equal(&these, &those) {
			return false, err
		}
	}
	return true, nil
}

// strips cuts a grid into boxes of a bounded size, in C order.
func strips(edges []grid.Edges) iter.Seq[grid.Box] {
	const cells = 1 << 20
	return func(yield func(grid.Box) bool) {
		box, ok := wholeBox(edges)
		steps, room := make([]int, len(edges)), cells
		for d, e := range slices.Backward(edges) {
			steps[d] = max(1, min(e.Len, room))
			room /= steps[d]
		}
		var from func(d int) bool
		from = func(d int) bool {
			if d == len(edges) {
				return yield(box)
			}
			for lo := 0; lo < edges[d].Len; lo = box[d][0].Hi {
				if box[d][0] = (grid.Range{Lo: lo, Hi: lo + min(steps[d], edges[d].Len-lo)}); !from(d + 1) {
					return false
				}
			}
			return true
		}
		_ = ok && from(0)
	}
}
