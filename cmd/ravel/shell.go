package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"

	"github.com/ravelsql/ravel/cmd/ravel/internal/shell"
	"github.com/ravelsql/ravel/internal/base/version"
)

func (s *session) runShell(ctx context.Context) error {
	if !isTerminal(s.out) {
		return usagef("the shell needs a terminal; give the SQL as an argument or on standard input")
	}
	if err := interruptible(ctx, s.registerAll); err != nil {
		return err
	}
	// With this, no Ctrl-C ends the shell, however many are pressed.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	s.note("Ravel %s", version.String())
	return shell.Run(ctx, shellHost{s}, s.engine, s.sourceNames())
}

// shellHost is a session as a shell.Host.
type shellHost struct{ *session }

func (h shellHost) Run(ctx context.Context, sql string) error { return h.runScript(ctx, sql) }

func (h shellHost) Open(ctx context.Context, name, location string) (string, error) {
	name = cmp.Or(name, stem(location))
	return name, h.register(ctx, source{name: name, location: location})
}

func (h shellHost) Format() string { return string(h.format) }

func (h shellHost) SetFormat(name string) error {
	format, err := parseFormat(name)
	if err == nil {
		err = h.checkFormat(format)
	}
	if err == nil {
		h.format = format
	}
	return err
}

func (shellHost) Interruptible(ctx context.Context, work func(context.Context) error) error {
	return interruptible(ctx, work)
}

func (h shellHost) Note(format string, args ...any) { h.note(format, args...) }
