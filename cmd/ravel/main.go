// Command ravel runs SQL on Zarr, NetCDF, GRIB and GeoTIFF. See docs/cli.md, or ravel --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/ravelsql/ravel/cmd/ravel/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/version"
)

// The exit statuses.
const (
	succeeded  = 0
	failed     = 1
	wrongUsage = 2
)

func main() {
	paceCollections()
	// A closed pipe then fails a write instead of ending the process, which can remove its temporary files.
	signal.Ignore(syscall.SIGPIPE)
	streams := console{in: os.Stdin, out: os.Stdout, errs: os.Stderr}
	os.Exit(streams.exitStatus(run(context.Background(), os.Args[1:], streams)))
}

func run(ctx context.Context, args []string, streams console) (err error) {
	defer fault.Contain(&err)
	if len(args) == 1 && args[0] == "pipe" {
		return pipe.Serve(ctx, streams.in, streams.out)
	}
	c, err := parseFlags(args)
	switch {
	case err != nil:
		return err
	case c.help:
		_, err = io.WriteString(streams.out, c.helpText())
		return err
	case c.version:
		_, err = fmt.Fprintln(streams.out, "ravel", version.String())
		return err
	}
	s := newSession(c, streams)
	defer func() {
		if !errors.Is(err, context.Canceled) { // the exit frees what an interrupted query left, and sooner
			err = errors.Join(err, s.engine.Close())
		}
	}()
	return s.run(ctx)
}

// exitStatus reports how the command ended.
func (c console) exitStatus(err error) int {
	switch {
	case err == nil || isClosedPipe(err):
		return succeeded
	case errors.As(err, new(usageError)):
		c.note("ravel: %v\nTry 'ravel --help'.", err)
		return wrongUsage
	case errors.Is(err, context.Canceled):
		c.note("ravel: interrupted")
		return failed
	default:
		c.note("ravel: %v", err)
		return failed
	}
}
