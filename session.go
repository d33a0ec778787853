package ravel

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/engine"
)

// SessionOptions say what a session's SQL may do. The zero value allows all that the engine does.
type SessionOptions struct {
	// ReadOnly refuses CREATE, DROP, INSERT, SET, RESET and COPY, with [ErrPermission].
	ReadOnly bool
	// NoPaths keeps SQL from reading or writing any path or URL, even if the engine has Options.AllowPaths.
	NoPaths bool
	// TableBytes, if above zero, bounds the cells of the session's tables, in memory and in temporary files
	// alike, together with the text of its views, macros and variables. A statement that would pass it is an [ErrLimit].
	TableBytes int64

	_ struct{} // so that literals name their fields, and more can be added
}

// Session runs statements with views, tables, macros and variables of its own, which nothing else sees.
// It sees the engine's too, as they are at each statement, but cannot change or drop them.
// It shares the engine's threads, memory and cache, and is cheap enough to make for each request.
//
// It is safe for concurrent use.
type Session struct{ core *engine.Session }

// NewSession returns a session, which the caller closes.
func (e *Engine) NewSession(options SessionOptions) *Session {
	return &Session{e.core.NewSession(engine.Rules{ReadOnly: options.ReadOnly, NoPaths: options.NoPaths, TableBytes: options.TableBytes})}
}

// session returns the one whose own names are the engine's.
func (e *Engine) session() *Session { return &Session{e.core.Default} }

// Query is [Engine.Query] with the session's names.
func (s *Session) Query(ctx context.Context, sql string, args ...any) (_ *Result, err error) {
	defer publish(&err, sql)
	return resultOf(s.core.Query(ctx, sql, args))
}

// Script is [Engine.Script] with the session's names.
func (s *Session) Script(ctx context.Context, sql string, args ...any) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		err := s.core.Script(ctx, sql, args, func(result *engine.Result) bool { return yield(&Result{result}, nil) })
		publish(&err, sql)
		if err != nil {
			yield(nil, err)
		}
	}
}

// Close cancels the session's running statements, and frees its tables once their results are released.
func (s *Session) Close() error {
	s.core.Close()
	return nil
}
