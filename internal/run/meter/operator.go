package meter

import (
	"sync/atomic"
	"time"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/stats"
)

// Operator is the counters of one operator.
type Operator struct {
	Name, Detail string
	Depth        int // in the plan
	Memory       *budget.Budget
	// Scan is set by a scan. It is called once the query has ended, and leaves Reads to the lanes.
	Scan func() *stats.Scan

	// Lanes has an entry for each worker, so that counting needs no atomics.
	Lanes   []Lane
	Spilled atomic.Int64 // bytes written to temporary files

	index    int           // among the query's
	serial   time.Duration // under the query's lock
	strategy atomic.Pointer[string]
}

// Lane is one worker's share of an operator, and fills a cache line.
type Lane struct {
	Time          time.Duration // in the operator itself
	Rows, Batches int64         // that it produced
	Reads         stats.Reads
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

func (o *Operator) figures() stats.Operator {
	f := stats.Operator{
		Name: o.Name, Detail: o.Detail, Depth: o.Depth, Strategy: o.Strategy(),
		Time: o.serial, Serial: o.serial, PeakMemory: o.Memory.Peak(), BytesSpilled: o.Spilled.Load(),
	}
	if o.Scan != nil {
		f.Scan = o.Scan()
	}
	for _, lane := range o.Lanes {
		f.Time, f.RowsOut, f.Batches = f.Time+lane.Time, saturatingSum(f.RowsOut, lane.Rows), f.Batches+lane.Batches
		if f.Scan != nil {
			AddReads(&f.Scan.Reads, lane.Reads, 1)
		}
	}
	return f
}
