// Package shell is the interactive prompt of the ravel command.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/peterh/liner"

	"github.com/ravelsql/ravel"
)

const (
	firstPrompt = "ravel> "
	morePrompt  = "   ..> "
)

// Host is the command that a shell runs in. It shows results as it does without one.
type Host interface {
	// Run runs statements and prints their results.
	Run(ctx context.Context, sql string) error
	// Open registers a source, and returns its name, which is the file's if none is given.
	Open(ctx context.Context, name, location string) (string, error)
	// Format returns the name of the format in which results are printed.
	Format() string
	// SetFormat changes that format.
	SetFormat(name string) error
	// Interruptible runs work with a context that Ctrl-C cancels.
	Interruptible(ctx context.Context, work func(context.Context) error) error
	// Note prints a line that is not part of a result.
	Note(format string, args ...any)
}

type shell struct {
	Host
	catalog catalog
	editor  *liner.State
	history history

	pending string // the lines of a statement that is not yet whole
	timer   bool
	done    bool
}

// Run reads statements from the terminal until the user leaves. The sources are those already registered.
func Run(ctx context.Context, host Host, engine *ravel.Engine, sources []string) (err error) {
	s := &shell{Host: host, catalog: catalog{engine: engine}, editor: liner.NewLiner()}
	defer func() { err = errors.Join(err, s.editor.Close()) }()
	s.editor.SetCtrlCAborts(true)
	s.editor.SetMultiLineMode(true)
	s.editor.SetTabCompletionStyle(liner.TabPrints)
	s.editor.SetWordCompleter(func(line string, at int) (string, []string, string) {
		before, after := string([]rune(line)[:at]), string([]rune(line)[at:])
		head, choices := s.catalog.complete(ctx, s.pending, before, after)
		return head, choices, after
	})
	s.history = openHistory(s.editor)

	s.Note("End SQL with a semicolon. Tab completes, .help lists commands, Ctrl-D leaves.")
	if len(sources) == 0 {
		s.Note("Use .open PATH, or name a source in the query: SELECT * FROM 'air.zarr';")
	}
	for _, name := range sources {
		s.introduce(ctx, name)
	}
	for !s.done {
		if err := s.readLine(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) readLine(ctx context.Context) error {
	prompt := firstPrompt
	if s.pending != "" {
		prompt = morePrompt
	}
	line, err := s.editor.Prompt(prompt)
	switch {
	case errors.Is(err, liner.ErrPromptAborted):
		s.pending = ""
	case errors.Is(err, io.EOF):
		if s.Note(""); s.pending != "" {
			s.Note("The last statement had no semicolon, and was not run.")
		}
		s.done = true
	case err != nil:
		return fmt.Errorf("reading the terminal: %w", err)
	default:
		s.accept(ctx, line)
	}
	return nil
}

// accept takes a line, and acts if that makes a command or whole statements.
func (s *shell) accept(ctx context.Context, line string) {
	if command, ok := asCommand(line); ok && s.pending == "" {
		s.history.add(strings.TrimSpace(line))
		s.attempt(ctx, func(ctx context.Context) error { return s.runCommand(ctx, command) })
		return
	}
	sql := s.pending + line
	switch text := scan(sql); {
	case text.isBlank():
		s.pending = ""
	case !text.isWhole():
		s.pending = sql + "\n"
	default:
		s.pending = ""
		s.history.add(text.oneLine)
		began := time.Now()
		if s.attempt(ctx, func(ctx context.Context) error { return s.Run(ctx, sql) }); s.timer {
			s.Note("Time: %.3f s", time.Since(began).Seconds())
		}
	}
}

// attempt does work that the user asked for. However it ends, the shell goes on.
func (s *shell) attempt(ctx context.Context, work func(context.Context) error) {
	s.catalog.forget()
	switch err := s.Interruptible(ctx, work); {
	case errors.Is(err, context.Canceled):
		s.Note("Interrupted.")
	case err != nil:
		s.Note("Error: %v", err)
	}
}
