// Package block is the operator that gives a grid's rows in independent blocks; see plan.Blocks.
package block

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/exec/internal/slab"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Operator cuts a grid into blocks.
type Operator struct {
	Node  *plan.Blocks
	Env   *pipe.Env
	Input pipe.Source
	// Scan is the operator of the grid's scan.
	Scan *scan.Operator
	// Defer registers something to do when the query has ended.
	Defer func(func())

	form    slab.Form
	atlas   *slab.Atlas
	onAxes  map[*plan.Column]plan.Expr
	columns []*plan.Column
	workers []*worker
	// spareSignals has those of a sweep's past steps, as *[]chan struct{}. Garbage from each step would fill the heap of a long sweep.
	spareSignals sync.Pool
}

// Source returns a partition for each block. If the input cannot give its cells that way,
// it returns the input's rows as they are, and the operators above take them as rows.
func (o *Operator) Source() pipe.Source {
	if o.Node.Way != plan.Transposed {
		o.Scan.Follow(&o.Node.Tiling, o.Node.Grid.Box, o.Node.Way == plan.Swept)
	}
	usable := func(p pipe.Partition) bool {
		if o.Node.Way == plan.Transposed {
			return p.Cells && !o.Scan.IsSparse()
		}
		return p.Region != nil && (p.Cells || !o.Node.Tiled)
	}
	return pipe.Either(o.Input, usable, o.inBlocks, func(rows pipe.Source) pipe.Source {
		o.Env.Meter.SetStrategy("not cut")
		return pipe.Wrap(rows, func(p pipe.Partition) pipe.Partition {
			p.Region = nil
			return p
		})
	})
}

func (o *Operator) inBlocks(input pipe.Source) pipe.Source {
	o.Env.Meter.SetStrategy(o.Node.Way.String())
	if !o.Node.Tiled {
		return input
	}
	g := o.Node.Grid
	o.atlas, o.onAxes, o.workers = slab.NewAtlas(g.Box, &o.Node.Tiling), g.OnAxes(o.Node.Input), make([]*worker, o.Env.Threads)
	o.columns, o.form.Flagged = o.Node.Columns(), !g.Full || o.Scan.IsNarrowed()
	for _, column := range o.columns {
		if o.onAxes[column] == nil {
			o.form.Types = append(o.form.Types, column.Type)
		}
	}
	if o.Node.Way == plan.Transposed {
		return o.transposed(input)
	}
	var previous *step
	return pipe.Wrap(input, func(p pipe.Partition) pipe.Partition {
		var turn *step
		if o.Node.Way == plan.Swept {
			turn = o.nextStep(previous, p.Region)
			previous = turn
		}
		run, region := p.Run, p.Region
		p.Run = func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
			own, err := o.workerOf(ctx, w)
			if err == nil {
				err = own.fill(ctx, w, region.Box, run)
			}
			if err != nil {
				return err
			}
			return own.emit(ctx, w, &own.slab, region.Box, turn, push)
		}
		return p
	})
}

// transposed takes all of the input before it gives the first block.
func (o *Operator) transposed(input pipe.Source) pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		tiling := &o.Node.Tiling
		store, err := slab.NewTransposer(o.Env, o.form, o.Node.Grid.Box, tiling, o.Node.Holds)
		free := sync.OnceFunc(func() {
			store.Close()
			o.Env.Memory.ReleaseAll()
		})
		if o.Defer(free); err != nil {
			return err
		}
		err = o.Env.Drain(ctx, input, func(ctx context.Context, w *pipe.Worker, b *vec.Batch) error {
			own, err := o.workerOf(ctx, w)
			if err != nil {
				return err
			}
			placements, cols := own.place(b)
			return store.Put(w, placements, cols)
		})
		if err == nil {
			err = store.Flush(ctx)
		}
		if err != nil {
			return err
		}
		return pipe.Forward(ctx, o.Env.Finally(o.replay(store), free), offer)
	})
}

func (o *Operator) replay(store *slab.Transposer) pipe.Source {
	return pipe.Generate(func(_ context.Context, offer func(pipe.Partition) bool) error {
		for number := range o.Node.Tiling.Count() {
			region := &pipe.Region{Number: number, Box: o.Node.Tiling.Box(number)}
			run := func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
				own, err := o.workerOf(ctx, w)
				if err != nil {
					return err
				}
				cells, err := store.Take(w.ID, number)
				if cells == nil {
					return err
				}
				return own.emit(ctx, w, cells, region.Box, nil, push)
			}
			if !offer(pipe.Partition{Run: run, Region: region, Cells: true}) {
				break
			}
		}
		return nil
	})
}
