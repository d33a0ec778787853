// Package gridding turns a query's result back into a grid, chunk by chunk.
//
// The plan says which columns are dimensions, and often what their values will
// be. Each tile of the result is then copied, in runs, into the chunks that it
// meets, and a chunk goes to the Sink as soon as it is full. Where the values
// are not known ahead, a first pass records the tiles and collects them. Runs
// for a chunk that gets no memory are logged, and put together at the end.
package gridding

import (
	"context"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/meaning"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/run/statement"
)

type (
	// Grid is a result's description.
	Grid = meaning.Grid
	// Dim is one of its dimensions.
	Dim = meaning.Dim
	// Variable is one of its arrays.
	Variable = meaning.Variable
)

// Chunk is a part of a variable.
type Chunk struct {
	Variable int // in Grid.Variables
	// Corner is the first cell, and Shape the variable's Chunk, cut off at the edges of the grid.
	Corner, Shape []int
	// Values are the cells in C order, or nil if no row fell in the chunk. The Sink may change them.
	Values *vec.Vector
	// Gaps is set if some of the Values are NULL for want of a row.
	Gaps bool
}

// Sink takes a grid. After Begin, Put is called once for every chunk of every
// variable, by several workers at once. A chunk is valid until Put returns.
//
// Begin may choose each variable's Chunk and Skip, and the order of its Dims and Shape.
// It may take a companion out by making it nil.
type Sink interface {
	Begin(*Grid) error
	Put(worker int, c Chunk) error
	Finish() error
}

// Env is what gridding and its Sink work with.
type Env struct {
	*exec.Workers
	Threads int
	Memory  *budget.Budget
	Shelf   *scratch.Shelf
}

// NewEnv returns the Env of the workers that run a layout's plan. The caller closes its Shelf.
func NewEnv(workers *exec.Workers, state *statement.State) Env {
	counters := workers.Meter()
	disk := scratch.Disk{Dir: state.TempDir, Chores: state.Chores, Written: &counters.Spilled}
	return Env{Workers: workers, Threads: cap(state.Slots), Memory: counters.Memory, Shelf: scratch.NewShelf(disk, counters.Memory)}
}

// Fill runs the layout's plan into a sink.
func (l *Layout) Fill(ctx context.Context, env Env, sink Sink) error {
	if err := l.predictAxes(ctx); err != nil {
		return err
	}
	drain, strategy := env.Drain, "one pass"
	if !l.axesKnown() {
		recording, err := l.record(ctx, env)
		if err != nil {
			return err
		}
		drain, strategy = recording.replay, "two passes"
	}
	env.Meter().SetStrategy(strategy)
	grid, err := l.grid(ctx, env)
	if err != nil {
		return err
	}
	if err := sink.Begin(grid); err != nil {
		return err
	}
	sheets := l.sheets(grid, env, sink)
	if err := drain(newPlacer(l, sheets, env.Threads).place); err != nil {
		return err
	}
	for _, s := range sheets {
		if err := s.flush(); err != nil {
			return err
		}
	}
	if err := l.putRest(ctx, grid, env, sink); err != nil {
		return err
	}
	return sink.Finish()
}

// Cells returns the product of a shape.
func Cells(shape []int) int { return vec.Shape(shape).Size() }
