package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/parser"
)

// runtimeAllowance is the memory that the engine does not count: Go's own, and the output's buffers.
const runtimeAllowance = 24 << 20

// session is an engine, and how its results are shown.
type session struct {
	*config
	console
	engine   *ravel.Engine
	observer observer
	printed  int // results so far
}

func newSession(c *config, streams console) *session {
	// Otherwise garbage may grow as large again as what the engine holds.
	debug.SetMemoryLimit(cmp.Or(c.engine.MemoryLimit, budget.Default()) + runtimeAllowance)
	bar := newProgressBar(streams.errs)
	if bar != nil {
		streams.errs = bar
	}
	return &session{config: c, console: streams, engine: ravel.New(c.engine), observer: observer{profileFlags: c.profiling, console: streams, bar: bar}}
}

// run does what the command line asks.
func (s *session) run(ctx context.Context) error {
	if err := s.checkFormat(s.format); err != nil {
		return usageError{err}
	}
	if !s.hasSQL && isTerminal(s.in) {
		if s.output.path != "" {
			return usagef("--output needs SQL; in the shell, use COPY")
		}
		return s.runShell(ctx)
	}
	if !s.hasSQL {
		script, err := io.ReadAll(s.in)
		if err != nil {
			return fmt.Errorf("reading standard input: %w", err)
		}
		s.sql = text.Document(string(script))
	}
	if strings.TrimSpace(s.sql) == "" {
		return usagef("there is no SQL; give it as the last argument or on standard input")
	}
	return interruptible(ctx, func(ctx context.Context) error {
		if err := s.registerAll(ctx); err != nil {
			return err
		}
		isOne := !strings.Contains(strings.TrimRight(s.sql, "; \t\r\n"), ";") // a wrong no only costs memory
		return s.runScript(caller.WithKnobs(ctx, statement.Knobs{OneShot: isOne}), s.sql)
	})
}

// runScript runs statements, and delivers each one's result.
func (s *session) runScript(ctx context.Context, sql string) (err error) {
	ctx, cancel := context.WithCancel(caller.WithPainter(s.observer.watch(ctx), s.style.Paint))
	defer cancel()
	defer func() { err = errors.Join(err, s.observer.flush()) }()
	if s.output.path != "" {
		return s.export(ctx, sql)
	}
	started := 0
	for result, err := range s.engine.Script(ctx, sql, s.params...) {
		if err != nil {
			return err
		}
		started++
		err = s.deliver(ctx, result, cancelIfLast(sql, started, cancel))
		if err = errors.Join(err, s.report(result)); err != nil {
			return err
		}
		s.observer.bar.start()
	}
	return nil
}

// cancelIfLast returns a way to stop the nth statement at once. The statements share
// a context, so one that others follow is left to stop after its next record.
func cancelIfLast(sql string, n int, cancel func()) func() {
	return func() {
		if statements, _ := parser.Statements(sql); n == len(statements) {
			cancel()
		}
	}
}

// deliver sends a result's rows where they were asked for.
func (s *session) deliver(ctx context.Context, result *ravel.Result, stop func()) error {
	if result.Schema().NumFields() == 0 {
		result.Next()
		return result.Err()
	}
	return s.print(ctx, result, stop)
}

// report gives the warnings and the profile of a statement that has ended, well or not.
func (s *session) report(result *ravel.Result) error {
	for _, warning := range result.Warnings() {
		s.warn(warning)
	}
	return s.observer.flush()
}
