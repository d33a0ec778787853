package chunks

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// common is the Cells of a variable of which each file of a set has a copy.
type common struct {
	grid.Cells
	check   func(context.Context, grid.Session) (verdict, err error)
	verdict *grid.Lazy[error]
}

// Common returns cells that cannot be read until check has passed. Its verdict is
// kept, but not a failure to reach one.
func Common(cells grid.Cells, check func(context.Context, grid.Session) (verdict, err error)) grid.Cells {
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

// Digest returns what is the same for variables with the same values. It reads a piece at a time.
func Digest(ctx context.Context, session grid.Session, v *grid.Variable) (string, error) {
	scratch := session.(*Session).scratch()
	defer scratch.Close()
	reader := scratch.NewReader(v, grid.Revisited, nil)
	defer reader.Close()
	hash := sha256.New()
	var values vec.Vector
	for box := range strips(v.Chunks) {
		if err := reader.Read(ctx, box, &values); err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%v%q", values.Type, vec.Values[string](&values)) // a hash never fails
		hash.Write(values.Bytes())
		hash.Write(values.Nulls)
	}
	return string(hash.Sum(nil)), nil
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
