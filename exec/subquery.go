package exec

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/join"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// oneRow is the sink of a scalar subquery.
type oneRow struct {
	columns []*plan.Column
	mu      sync.Mutex
	row     *vec.Batch
}

func (o *oneRow) Consume(_ context.Context, _ *pipe.Worker, b *vec.Batch) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch rows := b.Rows(); {
	case rows == 0:
	case rows > 1 || o.row != nil:
		return join.ErrSecondRow
	default:
		o.row = new(vec.Flattener).Flatten(b).Clone()
	}
	return nil
}

func (o *oneRow) Finish(context.Context) (pipe.Source, error) {
	if o.row == nil {
		o.row = vec.Table(1)
		for _, column := range o.columns {
			o.row.Cols = append(o.row.Cols, vec.Constant(types.NullOf(column.Type)))
		}
	}
	return pipe.Parts(1, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error { return push(o.row) }), nil
}

func (*oneRow) Close() {}

// shared holds the result of a plan that is read more than once.
type shared struct {
	*kept
	start func()
	ready chan struct{}
	err   error // set before ready is closed
}

func (q *query) share(subplan *plan.Shared, env *pipe.Env) *shared {
	if q.loop != nil && !q.loop.changing[subplan] {
		return q.loop.parent.share(subplan, env)
	}
	if q.shared[subplan] == nil {
		// A round of a recursion ends, and empties its operators' accounts.
		own := *env
		own.Memory = q.state.Memory.Child()
		env.Meter.Memory = own.Memory
		s, source := &shared{kept: newKept(&own), ready: make(chan struct{})}, q.compile(subplan.Plan, env.Meter.Depth+1)
		ctx, stop := context.WithCancel(q.ctx)
		s.start = sync.OnceFunc(func() {
			q.background.Go(func() {
				defer close(s.ready)
				defer fault.Contain(&s.err)
				s.err = s.fill(ctx, source)
			})
		})
		q.shared[subplan] = s
		q.stops = append(q.stops, stop)
		q.onClose(s.close)
	}
	return q.shared[subplan]
}

func (q *query) reuse(subplan *plan.Shared, env *pipe.Env) pipe.Source {
	s := q.share(subplan, env)
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		// A LIMIT may cancel the first reader, which must not wait, while others still need the rows.
		s.start()
		select {
		case <-s.ready:
		case <-ctx.Done():
			return ctx.Err()
		}
		if s.err != nil {
			return s.err
		}
		return pipe.Forward(ctx, s.rows(), offer)
	})
}
