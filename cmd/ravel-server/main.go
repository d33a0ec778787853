// Command ravel-server serves grids over Arrow Flight SQL. See docs/server.md, or ravel-server --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/version"
)

// The exit statuses.
const (
	failed     = 1
	wrongUsage = 2
)

func main() {
	c, err := parseFlags(os.Args[1:], os.Getenv("RAVEL_TOKEN"))
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "ravel-server: %v\nTry 'ravel-server --help'.\n", err)
		os.Exit(wrongUsage)
	case c.help:
		fmt.Print(c.helpText())
	case c.version:
		fmt.Println("ravel-server", version.String())
	default:
		if err := run(c); err != nil {
			fmt.Fprintln(os.Stderr, "ravel-server:", err)
			os.Exit(failed)
		}
	}
}

func run(c *config) (err error) {
	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	context.AfterFunc(signalled, stop) // so that a second signal ends the process at once

	engine := ravel.New(c.engine)
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := c.registerTables(signalled, engine); err != nil {
		return err
	}
	s, err := newServer(engine, c, c.newLogger())
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", c.address)
	if err != nil {
		return err
	}
	return s.serve(signalled, listener)
}

func (c *config) registerTables(ctx context.Context, engine *ravel.Engine) error {
	for _, table := range c.tables {
		if err := engine.Register(ctx, table.name, table.source, table.options...); err != nil {
			return fmt.Errorf("--table %s: %w", table.name, err)
		}
	}
	return nil
}

func (c *config) newLogger() *slog.Logger {
	if c.logJSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, nil))
}
