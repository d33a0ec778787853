// Package caller carries in a context what a caller passes to the API beside its
// arguments. The engine reads it once, as a statement begins.
package caller

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/stats"
)

// Options are what a context carries. The zero value asks for nothing.
type Options struct {
	Hooks   []stats.Hooks
	Knobs   statement.Knobs
	Watcher Watcher
	Painter export.Painter
	// MemoryLimit, if above zero, is the most that each statement may hold.
	MemoryLimit int64
	// InFunction is set if the caller is a user's function, which holds a thread of another statement.
	InFunction bool
}

// Watcher is shown a query's text and its whole plan, which it must not change.
type Watcher func(ctx context.Context, state *statement.State, query string, root plan.Node)

type key struct{}

// Of returns a context's options.
func Of(ctx context.Context) Options {
	options, _ := ctx.Value(key{}).(Options)
	return options
}

func with(ctx context.Context, change func(*Options)) context.Context {
	options := Of(ctx)
	change(&options)
	return context.WithValue(ctx, key{}, options)
}

// WithHooks adds to a context's hooks.
func WithHooks(ctx context.Context, hooks stats.Hooks) context.Context {
	return with(ctx, func(o *Options) { o.Hooks = append(slices.Clip(o.Hooks), hooks) })
}

// WithoutHooks returns a context that has none.
func WithoutHooks(ctx context.Context) context.Context {
	return with(ctx, func(o *Options) { o.Hooks = nil })
}

// WithMemoryLimit returns a context whose statements each have a limit of their own.
func WithMemoryLimit(ctx context.Context, bytes int64) context.Context {
	return with(ctx, func(o *Options) { o.MemoryLimit = bytes })
}

// WithKnobs returns a context whose statements run under the knobs.
func WithKnobs(ctx context.Context, knobs statement.Knobs) context.Context {
	return with(ctx, func(o *Options) { o.Knobs = knobs })
}

// WithWatcher returns a context whose queries show their plans.
func WithWatcher(ctx context.Context, watcher Watcher) context.Context {
	return with(ctx, func(o *Options) { o.Watcher = watcher })
}

// WithPainter returns a context under which pictures can be written. The
// command supplies one, so that programs which embed the engine carry no fonts.
func WithPainter(ctx context.Context, painter export.Painter) context.Context {
	return with(ctx, func(o *Options) { o.Painter = painter })
}

// InFunction returns the context to give to a user's function.
func InFunction(ctx context.Context) context.Context {
	return with(ctx, func(o *Options) { o.InFunction = true })
}
