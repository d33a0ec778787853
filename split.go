package ravel

import (
	"context"
	"io"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/engine/task"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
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
	if n < 1 {
		return nil, fault.New(fault.ErrQuery, "the number of tasks must be at least 1, not %d", n)
	}
	if n > limits.Tasks {
		return nil, fault.New(fault.ErrLimit, "%d tasks are over the limit of %d", n, limits.Tasks)
	}
	result, err := e.runQuery(ctx, sql, args, func(ctx context.Context, x *execution, query *ast.Query) (plan.Node, error) {
		spec, root, err := x.planForTasks(ctx, query)
		if err != nil {
			return nil, err
		}
		cut, err := planner.Split(ctx, root, n)
		if err != nil {
			return nil, err
		}
		spec.Parts, spec.Fingerprint = n, cut.Fingerprint
		for i, t := range cut.Tasks {
			spec.Task, spec.Stage = i, t.Stage
			tasks = append(tasks, Task{Spec: spec.JSON(), Inputs: slices.Clone(t.Inputs)})
		}
		return &plan.Values{}, nil
	})
	if err != nil {
		return nil, err
	}
	result.Release()
	return tasks, nil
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
	run := &taskRun{inputs: inputs}
	result, err := run.start(ctx, e, spec)
	if err != nil {
		return nil, err
	}
	err = run.write(w, result)
	return result.Profile(), err
}

// Merge runs the last task as [Engine.RunTask] does the others, and returns the query's
// result. An input that is missing, repeated or damaged is an error before the first row.
// The inputs are read until the result is released.
func (e *Engine) Merge(ctx context.Context, spec []byte, inputs ...io.ReadSeeker) (_ *Result, err error) {
	defer publish(&err, "")
	return (&taskRun{inputs: inputs, merge: true}).start(ctx, e, spec)
}

// runQuery starts the plan that a function makes of a single query.
func (e *Engine) runQuery(ctx context.Context, sql string, args []any, planOf func(context.Context, *execution, *ast.Query) (plan.Node, error)) (*Result, error) {
	s, err := e.parse(sql, args)
	if err != nil {
		return nil, err
	}
	if len(s.statements) == 1 {
		if query, ok := s.statements[0].(*ast.Query); ok {
			return s.runPlan(ctx, query, func(ctx context.Context, x *execution) (plan.Node, error) { return planOf(ctx, x, query) })
		}
	}
	return nil, fault.New(fault.ErrUnsupported, "only a single SELECT can be split into tasks")
}

// taskRun is one run of one task.
type taskRun struct {
	inputs []io.ReadSeeker
	merge  bool

	// These are known once it has started.
	seal   task.Seal
	shared bool
}

func (r *taskRun) start(ctx context.Context, e *Engine, description []byte) (_ *Result, err error) {
	spec, err := task.Parse(description)
	if err != nil {
		return nil, err
	}
	defer publish(&err, spec.SQL)
	return e.runQuery(ctx, spec.SQL, nil, func(ctx context.Context, x *execution, query *ast.Query) (plan.Node, error) {
		root, err := x.planAgain(ctx, spec, query)
		if err != nil {
			return nil, err
		}
		return r.share(ctx, x, spec, root)
	})
}

// share returns the task's part of the whole query's plan.
func (r *taskRun) share(ctx context.Context, x *execution, spec *task.Spec, whole plan.Node) (plan.Node, error) {
	cut, err := planner.Split(ctx, whole, spec.Parts)
	switch {
	case err != nil:
		return nil, err
	case cut.Fingerprint != spec.Fingerprint || spec.Task >= len(cut.Tasks):
		return nil, x.otherMetadata()
	case r.merge != (spec.Task == len(cut.Tasks)-1):
		return nil, fault.New(fault.ErrQuery, "this is task %d: give task %d to Merge, and the others to RunTask", spec.Task, len(cut.Tasks)-1)
	}
	inputs, err := task.Check(ctx, spec, cut.Tasks[spec.Task].Inputs, r.inputs)
	if err != nil {
		return nil, err
	}
	r.seal, r.shared = inputs.Seal, cut.Tasks[spec.Task].Shared
	root, reads := cut.Plan(spec.Task)
	for receive, tasks := range reads {
		receive.Rows = inputs.Rows(tasks, receive.Out)
	}
	if !r.merge {
		root, x.warnings = task.Exact(root), nil // the merge gives the planner's warnings
	}
	x.warnings = task.WithWarnings(x.warnings, inputs.Seal.Warnings)
	return root, nil
}

func (r *taskRun) write(w io.Writer, result *Result) error {
	defer result.Release()
	return task.Write(w, result, func(checksum uint32) task.Seal {
		if r.seal.Warnings = result.Warnings(); r.shared {
			r.seal.Shared[r.seal.Task] = checksum
		}
		return r.seal
	})
}
