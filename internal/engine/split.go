package engine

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

// Split cuts a query into tasks, and gives them to add in order.
func (e *Engine) Split(ctx context.Context, n int, sql string, args []any, add func(spec []byte, inputs []int)) error {
	if n < 1 {
		return fault.New(fault.ErrQuery, "the number of tasks must be at least 1, not %d", n)
	}
	if n > limits.Tasks {
		return fault.New(fault.ErrLimit, "%d tasks are over the limit of %d", n, limits.Tasks)
	}
	result, err := e.runQuery(ctx, sql, args, func(x *execution, query *ast.Query) (plan.Node, error) {
		spec, root, err := x.planForTasks(query)
		if err != nil {
			return nil, err
		}
		cut, err := planner.Split(x.ctx, x.state, root, n)
		if err != nil {
			return nil, err
		}
		spec.Parts, spec.Fingerprint = n, cut.Fingerprint
		for i, t := range cut.Tasks {
			spec.Task, spec.Stage = i, t.Stage
			add(spec.JSON(), slices.Clone(t.Inputs))
		}
		return &plan.Values{}, nil
	})
	if err == nil {
		result.Release()
	}
	return err
}

// RunTask runs any task but the last, and writes its result.
func (e *Engine) RunTask(ctx context.Context, spec []byte, w io.Writer, inputs []io.ReadSeeker) (*stats.Profile, error) {
	run := &taskRun{inputs: inputs}
	result, err := run.start(ctx, e, spec)
	if err != nil {
		return nil, err
	}
	err = run.write(w, result)
	return result.Profile(), err
}

// Merge starts the last task.
func (e *Engine) Merge(ctx context.Context, spec []byte, inputs []io.ReadSeeker) (*Result, error) {
	return (&taskRun{inputs: inputs, merge: true}).start(ctx, e, spec)
}

// runQuery starts the plan that a function makes of a single query.
func (e *Engine) runQuery(ctx context.Context, sql string, args []any, planOf func(*execution, *ast.Query) (plan.Node, error)) (*Result, error) {
	s, err := e.Default.parse(sql, args)
	if err != nil {
		return nil, err
	}
	if len(s.statements) == 1 {
		if query, ok := s.statements[0].(*ast.Query); ok {
			return s.run(ctx, query, func(x *execution) (action, error) {
				rows, err := planOf(x, query)
				return action{rows: rows}, err
			})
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
	// planned is how many warnings came from planning. The merge gives those itself.
	planned int
}

func (r *taskRun) start(ctx context.Context, e *Engine, description []byte) (_ *Result, err error) {
	spec, err := task.Parse(description)
	if err != nil {
		return nil, err
	}
	defer e.publish(&err, spec.SQL)
	return e.runQuery(ctx, spec.SQL, nil, func(x *execution, query *ast.Query) (plan.Node, error) {
		root, err := x.planAgain(spec, query)
		if err != nil {
			return nil, err
		}
		return r.share(x, spec, root)
	})
}

// share returns the task's part of the whole query's plan.
func (r *taskRun) share(x *execution, spec *task.Spec, whole plan.Node) (plan.Node, error) {
	cut, err := planner.Split(x.ctx, x.state, whole, spec.Parts)
	switch {
	case err != nil:
		return nil, err
	case cut.Fingerprint != spec.Fingerprint || spec.Task >= len(cut.Tasks):
		return nil, x.otherMetadata()
	case r.merge != (spec.Task == len(cut.Tasks)-1):
		return nil, fault.New(fault.ErrQuery, "this is task %d: give task %d to Merge, and the others to RunTask", spec.Task, len(cut.Tasks)-1)
	}
	inputs, err := task.Check(x.ctx, spec, cut.Tasks[spec.Task].Inputs, r.inputs)
	if err != nil {
		return nil, err
	}
	r.seal, r.shared = inputs.Seal, cut.Tasks[spec.Task].Shared
	root, reads := cut.Plan(spec.Task)
	for receive, tasks := range reads {
		receive.Rows = inputs.Rows(tasks, receive.Out)
	}
	if root, err = x.fit(root); err != nil {
		return nil, err
	}
	if !r.merge {
		root, r.planned = task.Exact(root), len(x.state.Warnings())
	}
	x.state.Warn(inputs.Seal.Warnings...)
	return root, nil
}

func (r *taskRun) write(w io.Writer, result *Result) error {
	defer result.Release()
	return task.Write(w, result, func(checksum uint32) task.Seal {
		if r.seal.Warnings = result.Warnings()[r.planned:]; r.shared {
			r.seal.Shared[r.seal.Task] = checksum
		}
		return r.seal
	})
}
