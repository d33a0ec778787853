package pipe

import (
	"context"
	"sync/atomic"
)

// Share runs n tasks of the operator on the workers, and returns when all have
// stopped. It is called from a source, never from a worker.
func (e *Env) Share(ctx context.Context, n int, task func(ctx context.Context, w *Worker, i int) error) error {
	return e.Drain(ctx, Parts(n, func(ctx context.Context, w *Worker, i int, _ Push) error {
		return task(ctx, w, i)
	}), nil)
}

// Finally returns a source that calls done once it has offered its last partition
// and all have ended, so that an operator's memory is free for those after it.
func (e *Env) Finally(source Source, done func()) Source {
	return Generate(func(ctx context.Context, offer func(Partition) bool) error {
		var open atomic.Int64
		end := func() {
			if open.Add(-1) == 0 {
				e.Then(done)
			}
		}
		open.Add(1)
		defer end()
		return Forward(ctx, source, func(p Partition) bool {
			open.Add(1)
			return offer(p.Then(end))
		})
	})
}
