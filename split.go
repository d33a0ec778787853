package ravel

import (
	"context"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/stats"
)

// Task is a piece of a query, for any scheduler to run on any machine that has the same version of Ravel.
type Task struct {
	// Spec is a small JSON description. It holds no credentials, and it is safe to run twice.
	Spec []byte
	// Inputs are the indexes of the earlier tasks whose results this one reads.
	Inputs []int
}

// Split cuts a query into tasks: at most n for each large scan, and some more that merge
// results in a tree, or compute once what a scan is joined to. The last task is
// for [Engine.Merge], and the others for [Engine.RunTask]. It reads axes, but no other chunks.
//
// A query that cannot be split is an [ErrUnsupported] that says why.
func (e *Engine) Split(ctx context.Context, n int, sql string, args ...any) (tasks []Task, err error) {
	defer publish(&err, sql)
	err = e.core.Split(ctx, n, sql, args, func(spec []byte, inputs []int) { tasks = append(tasks, Task{spec, inputs}) })
	return tasks, err
}

// RunTask runs a task on the results of its Inputs, in any order, and writes its own:
// an Arrow IPC stream of rows or of aggregates' states, and then a checksum.
//
// It opens the sources that the task names, which takes Options.AllowPaths, unless they
// are registered here already. Sources in memory and registered functions must be.
// It fails if it finds other metadata than Split did.
func (e *Engine) RunTask(ctx context.Context, spec []byte, w io.Writer, inputs ...io.ReadSeeker) (_ *stats.Profile, err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	return e.core.RunTask(ctx, spec, w, inputs)
}

// Merge runs the last task as [Engine.RunTask] does the others, and returns the query's
// result. An input that is missing, repeated or damaged is an error before the first row.
// The inputs are read until the result is released.
func (e *Engine) Merge(ctx context.Context, spec []byte, inputs ...io.ReadSeeker) (_ *Result, err error) {
	defer publish(&err, "")
	return resultOf(e.core.Merge(ctx, spec, inputs))
}
