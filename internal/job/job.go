// Package job is what an engine gives one query to run with.
package job

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/budget"
	"github.com/ravelsql/ravel/internal/grid"
	"github.com/ravelsql/ravel/internal/meter"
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
