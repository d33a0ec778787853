// Package job is what an engine gives one query to run with.
package job

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Resources are a query's share of its engine.
type Resources struct {
	// Slots has a capacity of the engine's threads. A worker holds one while it
	// computes, so that concurrent queries share the threads.
	Slots     chan struct{}
	Memory    *budget.Budget
	TempDir   string
	Session   grid.Session
	Allocator memory.Allocator // of the result's buffers
	Meter     *meter.Query
}

// Records is a running query's result, for one goroutine.
type Records interface {
	Schema() *arrow.Schema
	// Next returns the next record, which the caller releases, or nil at the end or on an error.
	Next() (arrow.RecordBatch, error)
	// Close stops the query, and returns when its workers have.
	Close()
}

// Workers run a plan for a consumer that takes its tiles as they are, in no order.
// A worker's number is below the capacity of Resources.Slots.
type Workers interface {
	// Drain runs the plan, once. A batch is valid until consume returns.
	Drain(consume func(worker int, b *vec.Batch) error) error
	// Each runs the consumer's own tasks, numbered from 0 and begun in order.
	Each(tasks int, run func(worker, task int) error) error
	// Meter returns the counters that the consumer's time and memory are charged to.
	Meter() *meter.Operator
}
