package ravel

import (
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/run/job"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/stats"
)

// Result is the rows of a statement, as an [array.RecordReader]. Workers stay
// only a little ahead of the reader, so a result of any size takes little memory.
// A statement that has no rows, such as CREATE VIEW, has no fields in its schema.
//
// It is for one goroutine. To stop it from another, cancel the query's context.
type Result struct {
	execution  *execution
	records    job.Records
	stop       func() // nil once the query has ended
	references atomic.Int64

	current arrow.RecordBatch
	err     error
}

var _ array.RecordReader = (*Result)(nil)

func newResult(x *execution, records job.Records, stop func()) *Result {
	r := &Result{execution: x, records: records, stop: stop}
	r.references.Store(1)
	return r
}

// Schema returns the columns. Units and other attributes are in the fields' metadata.
func (r *Result) Schema() *arrow.Schema { return r.records.Schema() }

// Next waits for the next record. When it returns false, check Err: the rows so far may be only a part.
func (r *Result) Next() bool {
	if r.releaseCurrent(); r.stop == nil {
		return false
	}
	asked := meter.Now()
	r.current, r.err = r.records.Next()
	if r.execution.meter.Asked(asked); r.current == nil {
		r.execution.publish(&r.err)
		r.finish()
	}
	return r.current != nil
}

// RecordBatch returns the current record. It is valid until the next call of Next, unless it is retained.
func (r *Result) RecordBatch() arrow.RecordBatch { return r.current }

// Record is [Result.RecordBatch] under its older name, which [array.RecordReader] requires.
func (r *Result) Record() arrow.RecordBatch { return r.current }

// Err returns what ended the result early, or nil.
func (r *Result) Err() error { return r.err }

// Retain adds a reference to the result.
func (r *Result) Retain() { r.references.Add(1) }

// Release drops a reference. The last stops the query, and returns when its
// goroutines, memory and temporary files are gone. Once the query's context is
// cancelled, it leaves large tables and files for the engine to free in the background.
func (r *Result) Release() {
	if r.references.Add(-1) == 0 {
		r.releaseCurrent()
		r.finish()
	}
}

// Warnings returns what the user should know of the data, such as a fill value
// that hides real zeros. More may come until the result ends.
func (r *Result) Warnings() []string { return slices.Clone(r.execution.warnings) }

// Profile returns where the time went. It is nil until the query has ended, which
// is when Next has returned false or the result is released, with or without an error.
func (r *Result) Profile() *stats.Profile { return r.execution.meter.Profile() }

func (r *Result) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *Result) finish() {
	if r.stop != nil {
		asked := meter.Now()
		r.stop()
		r.execution.meter.Asked(asked)
		r.stop, r.err = nil, r.execution.meter.End(r.err)
		r.execution.publish(&r.err)
	}
}
