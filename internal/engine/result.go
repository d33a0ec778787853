package engine

import (
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/stats"
)

// Result is the rows of a statement, as an array.RecordReader. See ravel.Result.
type Result struct {
	execution    *execution
	records      *exec.Records
	begun, ended bool
	references   atomic.Int64

	current arrow.RecordBatch
	err     error
}

func newResult(x *execution, records *exec.Records) *Result {
	r := &Result{execution: x, records: records}
	r.references.Store(1)
	return r
}

// Schema returns the columns.
func (r *Result) Schema() *arrow.Schema { return r.records.Schema() }

// Next waits for the next record. The statement ends when there is none.
func (r *Result) Next() bool {
	r.releaseCurrent()
	if r.ended {
		return false
	}
	asked := meter.Now()
	r.current, r.err = r.records.Next()
	// An aggregate's reader may stop at its first record, so that is vouched for as the end is.
	if r.err == nil && (r.current == nil || !r.begun) {
		if r.err = r.execution.confirm(); r.err != nil {
			r.releaseCurrent()
		}
	}
	r.begun = true
	r.execution.meter.Asked(asked)
	if r.current == nil {
		r.finish()
	}
	return r.current != nil
}

// RecordBatch returns the current record.
func (r *Result) RecordBatch() arrow.RecordBatch { return r.current }

// Record is RecordBatch.
func (r *Result) Record() arrow.RecordBatch { return r.current }

// Err returns what ended the result early, or nil.
func (r *Result) Err() error { return r.err }

// Retain adds a reference.
func (r *Result) Retain() { r.references.Add(1) }

// Release drops a reference. The last ends the statement.
func (r *Result) Release() {
	if r.references.Add(-1) == 0 {
		r.releaseCurrent()
		r.finish()
	}
}

// RowsAffected returns the rows that INSERT or COPY wrote.
func (r *Result) RowsAffected() int64 {
	if r.execution.written == nil {
		return 0
	}
	return *r.execution.written
}

// Warnings returns the statement's so far.
func (r *Result) Warnings() []string { return r.execution.state.Warnings() }

// Profile is nil until the statement has ended.
func (r *Result) Profile() *stats.Profile { return r.execution.meter.Profile() }

func (r *Result) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

func (r *Result) finish() {
	if !r.ended {
		x, asked := r.execution, meter.Now()
		x.stopFunctions()
		r.records.Close()
		x.meter.Asked(asked)
		r.ended, r.err = true, x.end(r.err)
	}
}
