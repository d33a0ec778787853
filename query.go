package ravel

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/stats"
)

// Query runs one statement, and returns its result as the rows are computed.
// The caller releases the result, which also stops the query.
//
// The arguments are the values of $1, $2, … or ?, and an [database/sql.NamedArg] is that of
// $name. Each is nil, a bool, a number, a string, a time.Time or a time.Duration.
func (e *Engine) Query(ctx context.Context, sql string, args ...any) (*Result, error) {
	return e.session().Query(ctx, sql, args...)
}

// Script runs statements that are separated by semicolons, one after another,
// and yields each one's result. It stops after an error. Nothing runs unless all
// of the text parses. Each result is released when the loop moves on.
func (e *Engine) Script(ctx context.Context, sql string, args ...any) iter.Seq2[*Result, error] {
	return e.session().Script(ctx, sql, args...)
}

// WithHooks returns a context that makes the statements run under it call
// hooks: as partitions start and end, with their progress, and with their
// profile. Hooks that ctx already has are called too, first.
func WithHooks(ctx context.Context, hooks stats.Hooks) context.Context {
	return caller.WithHooks(ctx, hooks)
}

// WithMemoryLimit returns a context under which each statement holds at most so many of
// the bytes of Options.MemoryLimit. It spills to stay within them, or fails with [ErrMemory].
// The limit replaces any that ctx has; zero or less means none.
func WithMemoryLimit(ctx context.Context, bytes int64) context.Context {
	return caller.WithMemoryLimit(ctx, bytes)
}
