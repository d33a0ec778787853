package exec

import (
	"context"
	"errors"
	"math"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

var errEnough = errors.New("the limit is reached")

// limiter counts rows in partition order. Partitions search side by side, and
// one that finds a row waits for its turn, so the answer is the same on any
// number of threads. Reaching the limit cancels the input, and only the input.
type limiter struct {
	sequence pipe.Sequence
	inputCtx context.Context
	stop     context.CancelCauseFunc

	// Only the partition whose turn it is touches these.
	skip, left int64
	flattener  vec.Flattener
}

func limit(n *plan.Limit, input pipe.Source) pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		if n.Count == 0 {
			return nil
		}
		l := &limiter{skip: n.Skip, left: n.Count}
		if n.Count == plan.NoLimit {
			l.left = math.MaxInt64
		}
		l.inputCtx, l.stop = context.WithCancelCause(ctx) // ctx ends with the pipeline
		return l.unlessEnough(pipe.Forward(l.inputCtx, input, func(p pipe.Partition) bool {
			return offer(l.wrap(p)) && l.inputCtx.Err() == nil
		}))
	})
}

func (l *limiter) unlessEnough(err error) error {
	if errors.Is(context.Cause(l.inputCtx), errEnough) {
		return nil
	}
	return err
}

func (l *limiter) wrap(p pipe.Partition) pipe.Partition {
	p, number := l.sequence.Add(p)
	run := p.Run
	p.Run = func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
		var inTurn bool
		awaitTurn := func() error {
			if inTurn {
				return nil
			}
			inTurn = true
			return w.Wait(ctx, meter.WaitWorker, func() error { return l.sequence.Await(l.inputCtx, number) })
		}
		err := l.inputCtx.Err()
		if err == nil {
			err = run(l.inputCtx, w, func(b *vec.Batch) error {
				if err := awaitTurn(); err != nil {
					return err
				}
				return l.take(b, push)
			})
		}
		if err != nil {
			// A fault past the last row that is wanted is not the query's.
			_ = awaitTurn()
		}
		return l.unlessEnough(err)
	}
	return p
}

func (l *limiter) take(b *vec.Batch, push pipe.Push) error {
	rows := int64(b.Rows())
	lo := min(l.skip, rows)
	n := min(rows-lo, l.left)
	if l.skip, l.left = l.skip-lo, l.left-n; n == 0 {
		return nil
	}
	if n < rows {
		b = l.flattener.Flatten(b).Slice(int(lo), int(lo+n))
	}
	if err := push(b); err != nil || l.left > 0 {
		return err
	}
	l.stop(errEnough)
	return errEnough
}
