package exec

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Feed prepares a plan for a consumer that runs on the workers, and that the
// profile shows under a name. Nothing starts until Drain is called.
func Feed(ctx context.Context, root plan.Node, state *statement.State, name, detail string) *Workers {
	q := newQuery(ctx, root, state)
	env := q.newEnv(name, detail, 0)
	q.cleanups = nil // the consumer's memory outlives the plan's, and goes with the query's
	return &Workers{query: q, root: root, env: env}
}

// Workers run a plan for a consumer that takes its tiles as they are, in no order.
// A worker's number is below the capacity of the statement's Slots.
type Workers struct {
	query *query
	root  plan.Node
	env   *pipe.Env
}

// Drain runs the plan, once. A batch is valid until consume returns.
func (f *Workers) Drain(consume func(worker int, b *vec.Batch) error) error {
	return f.DrainPartitions(func(worker, _ int, b *vec.Batch) error { return consume(worker, b) })
}

// DrainPartitions is Drain for a consumer that keeps the rows' order, which is that of their partitions.
func (f *Workers) DrainPartitions(consume func(worker, partition int, b *vec.Batch) error) error {
	defer f.query.close()
	return f.env.Drain(f.query.ctx, f.query.compile(f.root, 1), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		lane := &f.env.Meter.Lanes[w.ID]
		lane.Rows, lane.Batches = lane.Rows+int64(b.Rows()), lane.Batches+1
		return consume(w.ID, w.Partition, b)
	})
}

// Each runs the consumer's own tasks, numbered from 0 and begun in order.
func (f *Workers) Each(tasks int, run func(worker, task int) error) error {
	parts := pipe.Parts(tasks, func(_ context.Context, w *pipe.Worker, task int, _ pipe.Push) error { return run(w.ID, task) })
	return f.env.Drain(f.query.ctx, pipe.Measure(parts, f.env), nil)
}

// Meter returns the counters that the consumer's time and memory are charged to.
func (f *Workers) Meter() *meter.Operator { return f.env.Meter }
