package subgrid

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// computed is the grid.Cells of an expression, over the dimensions of a window that it varies along.
type computed struct {
	*window
	expr  plan.Expr
	span  vec.Dims
	reads []plan.Read
	axes  []*vec.Vector // for each of reads that is on an axis, its values in the window

	workers sync.Pool // of *evaluation
}

type evaluation struct {
	program *eval.Program
	batch   vec.Batch
}

func (c *computed) Type() types.Type { return c.expr.ResultType() }

func (c *computed) Remote() bool {
	return slices.ContainsFunc(c.reads, func(read plan.Read) bool { return !read.Variable.OnAxis() && read.Variable.Cells.Remote() })
}

// Overlaps implements grid.Overlapping. One reader goes from each variable's chunk to the next one's.
func (c *computed) Overlaps() bool {
	stored := 0
	for i, read := range c.reads {
		if inner, ok := read.Variable.Cells.(grid.Overlapping); ok && inner.Overlaps() {
			return true
		} else if c.axes[i] == nil {
			stored++
		}
	}
	return stored > 1
}

// Edges follows the chunks of the variable that has the most dimensions.
func (c *computed) Edges() (edges []grid.Edges) {
	widest := new(grid.Variable)
	for _, read := range c.reads {
		if !read.Variable.OnAxis() && len(read.Variable.Dims) > len(widest.Dims) {
			widest = read.Variable
		}
	}
	for d, stored := range c.scan.EdgesOf(widest) {
		if positions := c.positions[d]; c.span.Has(d) {
			edges = append(edges, grid.EdgesBy(len(positions), func(i int) int { return stored.Find(int(positions[i])) }))
		}
	}
	return edges
}

// spread returns a box over the expression's dimensions as one over all of the window's.
func (c *computed) spread(box grid.Box) grid.Box {
	whole := make(grid.Box, len(c.dims))
	for d := range whole {
		if whole[d] = (grid.Ranges{{Hi: 1}}); c.span.Has(d) {
			whole[d], box = box[0], box[1:]
		}
	}
	return whole
}

// stored returns a variable's cells in a box that has been spread.
func (c *computed) stored(v *grid.Variable, whole grid.Box) grid.Box {
	box := make(grid.Box, len(v.Dims))
	for own, dim := range v.Dims {
		d := slices.Index(c.scan.Dims, dim)
		for _, r := range whole[d] {
			for _, position := range c.positions[d][r.Lo:r.Hi] {
				box[own] = box[own].Add(grid.Range{Lo: int(position), Hi: int(position) + 1})
			}
		}
	}
	return box
}

func (c *computed) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) {
		for i, read := range c.reads {
			if c.axes[i] != nil {
				continue
			}
			for array, part := range read.Variable.Cells.Arrays(c.stored(read.Variable, c.spread(box))) {
				if !yield(array, part) {
					return
				}
			}
		}
	}
}

func (c *computed) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	whole := c.spread(box)
	if _, plain := c.expr.(*plan.Column); plain {
		return c.reads[0].Variable.Cells.Read(ctx, w, c.stored(c.reads[0].Variable, whole), dst)
	}
	e, _ := c.workers.Get().(*evaluation)
	if e == nil {
		e = &evaluation{program: eval.New([]plan.Expr{c.expr}, plan.ColumnsOf(c.expr)), batch: vec.Batch{Shape: make(vec.Shape, len(whole))}}
		for range c.reads {
			e.batch.Cols = append(e.batch.Cols, new(vec.Vector))
		}
	}
	defer c.workers.Put(e)
	for d, positions := range whole {
		e.batch.Shape[d] = positions.Len()
	}
	for i, read := range c.reads {
		if d, _ := c.scan.AxisOf(read); c.axes[i] != nil {
			e.batch.Cols[i].Gather(c.axes[i], grid.AppendPositions[int32](nil, whole[d]))
		} else if err := read.Variable.Cells.Read(ctx, w, c.stored(read.Variable, whole), e.batch.Cols[i]); err != nil {
			return err
		}
		e.batch.Cols[i].Dims = c.spanOf(read.Variable)
	}
	result, err := e.program.Run(&e.batch)
	if err == nil {
		dst.Expand(result.Cols[0], result.Shape, c.span)
		dst.Dims = vec.Flat
	}
	return err
}
