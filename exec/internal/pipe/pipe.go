// Package pipe is the contract between operators, and the workers that run them.
//
// Every operator is a Source: a lazy sequence of partitions, each of which pushes
// batches when a worker runs it. A streaming operator wraps its input's
// partitions; a blocking one drains its input into a Sink, then offers its own.
// Rows are ordered by partition, then by batch, whatever the number of workers.
package pipe

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Push hands a batch, which has at least one cell, to the next operator.
type Push func(*vec.Batch) error

// Source yields an operator's partitions in order. It is ranged over once.
type Source func(ctx context.Context) iter.Seq2[Partition, error]

// Run does the work of a partition.
type Run func(ctx context.Context, w *Worker, push Push) error

// Partition is a piece of work for one worker.
type Partition struct {
	Run Run
	// Chunks describes what a scan's partition reads, or is nil.
	Chunks func() string
	// Done, if set, is called once the partition has run or will never run.
	Done func()
	// Cells is set if no two rows of the source are the same cell of its grid.
	Cells bool
	// Region is set if the partition is a block of that grid.
	Region *Region

	operator *meter.Operator // that made it, once one has claimed it
}

// Parts returns a source of n partitions.
func Parts(n int, run func(ctx context.Context, w *Worker, part int, push Push) error) Source {
	return func(context.Context) iter.Seq2[Partition, error] {
		return func(yield func(Partition, error) bool) {
			for part := range n {
				bound := func(ctx context.Context, w *Worker, push Push) error { return run(ctx, w, part, push) }
				if !yield(Partition{Run: bound}, nil) {
					return
				}
			}
		}
	}
}

// Sink is an operator that must see all its input before it has any output.
type Sink interface {
	// Consume is called by several workers at once, each with its own ID.
	Consume(ctx context.Context, w *Worker, b *vec.Batch) error
	// Finish is called once, after the last Consume. Work that can be
	// shared out belongs in the partitions of the source that it returns.
	Finish(ctx context.Context) (Source, error)
	// Close frees memory and temporary files, at whatever point the query ended.
	Close()
}
