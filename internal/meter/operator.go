package meter

import (
	"sync/atomic"
	"time"
)

// Operator is the counters of one operator.
type Operator struct {
	Name, Detail string
	Depth        int // in the plan
	// ChunksTotal and ChunksSelected are set by a scan, before it yields a partition.
	ChunksTotal, ChunksSelected float64

	// Lanes has an entry for each worker, so that counting needs no atomics.
	Lanes   []Lane
	Serial  atomic.Int64 // nanoseconds spent outside the workers, between pipelines
	Spilled atomic.Int64 // bytes written to temporary files

	strategy atomic.Pointer[string]
}

// Lane is one worker's share of an operator, padded to a cache line.
type Lane struct {
	Time          time.Duration // in the operator itself
	Rows, Batches int64         // that it produced
	_             [40]byte
}

// SetStrategy records how the operator runs, such as "dense" or "hash, spilled".
func (o *Operator) SetStrategy(strategy string) { o.strategy.Store(&strategy) }

// Strategy returns what SetStrategy last recorded.
func (o *Operator) Strategy() string {
	if strategy := o.strategy.Load(); strategy != nil {
		return *strategy
	}
	return ""
}
