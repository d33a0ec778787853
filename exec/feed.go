package exec

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/job"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Feed prepares a plan for a consumer that runs on the workers, and that the
// profile shows under a name. Nothing starts until Drain is called.
func Feed(ctx context.Context, root plan.Node, resources job.Resources, name, detail string) job.Workers {
	q := newQuery(ctx, root, resources)
	env := q.newEnv(name, detail, 0)
	q.cleanups = nil // the consumer's memory outlives the plan's, and goes with the query's
	return &feed{query: q, root: root, env: env}
}

type feed struct {
	*query
	root plan.Node
	env  *pipe.Env
}

func (f *feed) Drain(consume func(worker int, b *vec.Batch) error) error {
	defer f.close()
	return f.env.Drain(f.ctx, f.compile(f.root, 1), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		lane := &f.env.Meter.Lanes[w.ID]
		lane.Rows, lane.Batches = lane.Rows+int64(b.Rows()), lane.Batches+1
		return consume(w.ID, b)
	})
}

func (f *feed) Each(tasks int, run func(worker, task int) error) error {
	parts := pipe.Parts(tasks, func(_ context.Context, w *pipe.Worker, task int, _ pipe.Push) error { return run(w.ID, task) })
	return f.env.Drain(f.ctx, pipe.Measure(parts, f.env), nil)
}

func (f *feed) Meter() *meter.Operator { return f.env.Meter }
