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
	"iter"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Grid describes a result as arrays on shared dimensions.
type Grid struct {
	Dims []Dim
	// Variables are the dimensions' coordinates, then the other columns in order.
	Variables []*Variable
	Attrs     types.Attrs
}

// Dim is a dimension.
type Dim struct {
	Name string
	Len  int
	// Values are its coordinates, or nil if it just counts from 0.
	Values *vec.Vector
}

// Variable is one array.
type Variable struct {
	Name  string
	Type  types.Type
	Attrs types.Attrs
	// Dims index Grid.Dims. Shape and Chunk have an extent for each.
	Dims, Shape, Chunk []int
	// Axis is set for a dimension's own coordinate, and Auxiliary for any other coordinate.
	Axis, Auxiliary bool
	// Computed is set unless the values, and so the type, are a source's.
	Computed bool
}

// Chunk is a part of a variable.
type Chunk struct {
	Variable int // in Grid.Variables
	// Corner is the first cell, and Shape the variable's Chunk, cut off at the edges of the grid.
	Corner, Shape []int
	// Values are the cells in C order, or nil if no row fell in the chunk. The Sink may change them.
	Values *vec.Vector
}

// Sink takes a grid. After Begin, Put is called once for every chunk of every
// variable, by several workers at once. A chunk is valid until Put returns.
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
	grid, err := l.grid(env)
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
	if err := putAxes(grid, env, sink); err != nil {
		return err
	}
	return sink.Finish()
}

func putAxes(grid *Grid, env Env, sink Sink) error {
	return env.Each(len(grid.Variables), func(worker, i int) error {
		v := grid.Variables[i]
		for lo := 0; v.Axis && lo < v.Shape[0]; lo += v.Chunk[0] {
			var part vec.Vector
			part.View(grid.Dims[v.Dims[0]].Values, lo, min(lo+v.Chunk[0], v.Shape[0]))
			if err := sink.Put(worker, Chunk{i, []int{lo}, []int{part.Len()}, part.Clone()}); err != nil {
				return err
			}
		}
		return nil
	})
}

// Cells returns the product of a shape.
func Cells(shape []int) int { return vec.Shape(shape).Cells(^vec.Dims(0)) }

// Run is consecutive cells: at Inner in a box, and at Outer in the array around it.
type Run struct{ Inner, Outer, Len int }

// Runs yields the longest runs of a box that has a corner in a larger array.
// A nil corner is the origin.
func Runs(box, corner, array []int) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		strides, run, split := stridesOf(array), Run{Len: 1}, len(box)
		for d, at := range corner {
			run.Outer += at * strides[d]
		}
		for split > 0 && (split == len(box) || box[split] == array[split]) {
			split--
			run.Len *= box[split]
		}
		index := make([]int, split)
		for cells := Cells(box); run.Inner < cells && yield(run); run.Inner += run.Len {
			for d := split - 1; d >= 0; d-- {
				if index[d], run.Outer = index[d]+1, run.Outer+strides[d]; index[d] < box[d] {
					break
				}
				index[d], run.Outer = 0, run.Outer-box[d]*strides[d]
			}
		}
	}
}

func stridesOf(shape []int) []int {
	strides := make([]int, len(shape))
	for d, stride := len(shape)-1, 1; d >= 0; d-- {
		strides[d], stride = stride, stride*shape[d]
	}
	return strides
}
