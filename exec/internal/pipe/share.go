package pipe

import "context"

// Share runs n tasks of the operator on the workers, and returns when all have
// stopped. It is called from a source, never from a worker.
func (e *Env) Share(ctx context.Context, n int, task func(ctx context.Context, w *Worker, i int) error) error {
	return e.Drain(ctx, Parts(n, func(ctx context.Context, w *Worker, i int, _ Push) error {
		return task(ctx, w, i)
	}), nil)
}
