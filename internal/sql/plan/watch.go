package plan

import "context"

type watcherKey struct{}

// WithWatcher returns a context whose queries show their whole plan to a function, which must not change it.
func WithWatcher(ctx context.Context, watch func(root Node)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watch)
}

// Show passes a finished plan to the context's watcher, if it has one.
func Show(ctx context.Context, root Node) {
	if watch, ok := ctx.Value(watcherKey{}).(func(Node)); ok {
		watch(root)
	}
}
