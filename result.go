package ravel

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/engine"
	"github.com/ravelsql/ravel/stats"
)

// Result is the rows of a statement, as an [array.RecordReader]. Workers stay
// only a little ahead of the reader, so a result of any size takes little memory.
// A statement that has no rows, such as CREATE VIEW, has no fields in its schema.
//
// It is for one goroutine. To stop it from another, cancel the query's context.
type Result struct{ core *engine.Result }

var _ array.RecordReader = (*Result)(nil)

func resultOf(core *engine.Result, err error) (*Result, error) {
	if err != nil {
		return nil, err
	}
	return &Result{core}, nil
}

// Schema returns the columns. Units and other attributes are in the fields' metadata.
func (r *Result) Schema() *arrow.Schema { return r.core.Schema() }

// Next waits for the next record. When it returns false, check Err: the rows so far may be only a part.
func (r *Result) Next() bool { return r.core.Next() }

// RecordBatch returns the current record. It is valid until the next call of Next, unless it is retained.
func (r *Result) RecordBatch() arrow.RecordBatch { return r.core.RecordBatch() }

// Record is [Result.RecordBatch] under its older name, which [array.RecordReader] requires.
func (r *Result) Record() arrow.RecordBatch { return r.core.Record() }

// Err returns what ended the result early, or nil.
func (r *Result) Err() error { return r.core.Err() }

// Retain adds a reference to the result.
func (r *Result) Retain() { r.core.Retain() }

// Release drops a reference. The last stops the query, and returns when its
// goroutines, memory and temporary files are gone. Once the query's context is
// cancelled, it leaves large tables and files for the engine to free in the background.
func (r *Result) Release() { r.core.Release() }

// RowsAffected returns the number of rows that INSERT or COPY wrote, and 0 for any other statement.
func (r *Result) RowsAffected() int64 { return r.core.RowsAffected() }

// Warnings returns what the user should know of the data, such as a fill value
// that hides real zeros. More may come until the result ends.
func (r *Result) Warnings() []string { return r.core.Warnings() }

// Profile returns where the time went. It is nil until the query has ended, which
// is when Next has returned false or the result is released, with or without an error.
func (r *Result) Profile() *stats.Profile { return r.core.Profile() }
