// Package join joins a stream of tiles, the left, with a right side that is
// either built in memory or looked up in a grid.
//
// Wherever a left row has at most one match, the tile keeps its shape: keys are
// matched over only the dimensions that they vary along, the right's columns
// are added over those dimensions, and cells with no match are masked.
package join

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Operator is a join.
type Operator struct {
	Node        *plan.Join
	Env         *pipe.Env
	Left, Right pipe.Source
	// Scans finds the operators of the scans that Node refers to.
	Scans map[*plan.Scan]*scan.Operator
	// Defer registers something to do when the query has ended.
	Defer func(func())

	rounds *rounds // set while a spilled part is joined in several
	// once is set when it is known that no left row comes out twice.
	once bool
}

// Source returns the join's partitions.
func (o *Operator) Source() pipe.Source {
	return pipe.Generate(func(ctx context.Context, pass func(pipe.Partition) bool) error {
		offer := func(p pipe.Partition) bool {
			p.Cells = p.Cells && o.once
			return pass(p)
		}
		right := o.Right
		if o.Node.Method == plan.Lookup {
			var grid *gridSide
			if err := o.Env.Serially(func() (err error) { grid, err = o.newGridSide(ctx); return err }); err != nil {
				return err
			}
			if o.once = grid != nil; o.once {
				o.Env.Meter.SetStrategy("lookup by position")
				return pipe.Forward(ctx, pipe.Stream(o.Left, o.Env, grid.newStage), offer)
			}
			right = o.filteredGrid()
		}
		rows := o.newCollector(spill.FirstCut(o.Env))
		rows.whole, rows.layout = true, o.newLayout()
		return o.buildAndProbe(ctx, o.Left, right, rows, offer)
	})
}

// buildAndProbe joins two sources: the operator's inputs, or spilled parts of them.
func (o *Operator) buildAndProbe(ctx context.Context, left, right pipe.Source, rows *collector, offer func(pipe.Partition) bool) error {
	if err := o.Env.Drain(ctx, right, rows.consume); err != nil {
		return err
	}
	if rows.divert != nil {
		for i := range rows.lanes {
			if err := rows.divertLane(&rows.lanes[i]); err != nil {
				return err
			}
		}
		if rows.overflow != nil {
			return o.joinSpilled(ctx, left, rows, offer)
		}
		o.once = true
		return rows.layout.join(ctx, left, offer)
	}
	return o.joinInMemory(ctx, left, rows, offer)
}

// joinInMemory makes a table of the collected rows, and streams the left past it.
func (o *Operator) joinInMemory(ctx context.Context, left pipe.Source, rows *collector, offer func(pipe.Partition) bool) error {
	var built *table
	err := o.Env.Serially(func() (err error) {
		if built, err = o.newTable(ctx, rows); err != nil || !rows.whole {
			return err
		}
		o.once = built.unique || !o.Node.Kind.Pairs() || o.Node.Kind == plan.Single
		o.Env.Meter.SetStrategy(built.strategy())
		return built.prune(ctx)
	})
	if err != nil {
		return err
	}
	if built.rows > 0 || o.Node.Kind.KeepsLeft() {
		if err := pipe.Complete(ctx, pipe.Stream(left, o.Env, built.newStage), offer); err != nil {
			return err
		}
	}
	if o.Node.Kind.KeepsRight() {
		if err := pipe.Complete(ctx, built.unmatched(), offer); err != nil {
			return err
		}
	}
	o.Env.Memory.Release(rows.reserved.Load())
	return nil
}

func (o *Operator) keyExprs() (left, right []plan.Expr) {
	for _, key := range o.Node.Keys {
		left, right = append(left, key.Left), append(right, key.Right)
	}
	return left, right
}

func (o *Operator) pairColumns() []*plan.Column {
	return slices.Concat(o.Node.Left.Columns(), o.Node.Right.Columns())
}

// spanOf returns the dimensions along which any of the vectors varies.
func spanOf(vectors ...*vec.Vector) (dims vec.Dims) {
	for _, v := range vectors {
		if v != nil {
			dims |= v.Dims
		}
	}
	return dims
}

// pick returns, in dst, the items at some indexes.
func pick[T any, I int | int32](dst, items []T, indexes []I) []T {
	dst = dst[:0]
	for _, i := range indexes {
		dst = append(dst, items[i])
	}
	return dst
}

func pointersTo(vectors []vec.Vector) []*vec.Vector {
	pointers := make([]*vec.Vector, len(vectors))
	for i := range vectors {
		pointers[i] = &vectors[i]
	}
	return pointers
}

// changed reports whether any vector differs from when it was last called with these stamps.
func changed(stamps *[]vec.Stamp, vectors ...*vec.Vector) bool {
	differs := len(*stamps) != len(vectors)
	*stamps = vec.Resize(*stamps, len(vectors))
	for i, v := range vectors {
		differs = differs || (*stamps)[i] != v.Stamp()
		(*stamps)[i] = v.Stamp()
	}
	return differs
}
