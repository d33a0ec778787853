package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/cmd/ravel/internal/plot"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/pool"
)

// config is what the command line asks for.
type config struct {
	flags *pflag.FlagSet

	sql     string
	hasSQL  bool
	params  []any
	sources []source
	options []string // those of --option that are for every source
	engine  ravel.Options

	format              rowfile.Format
	output              outputFlags
	style               plot.Style
	overwrite, verbatim bool
	profiling           profileFlags
	help, version       bool
}

// usageError is a fault of the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func parseFlags(args []string) (*config, error) {
	f := pflag.NewFlagSet("ravel", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	c := &config{flags: f, engine: ravel.Options{AllowPaths: true, Allocator: pool.Allocator{}}}

	tables := f.StringArrayP("table", "t", nil, "register a dataset or a table as `NAME=SOURCE`; may be repeated")
	options := f.StringArray("option", nil, "open sources with `NAME=VALUE`, or one source with TABLE.NAME=VALUE; may be repeated")
	params := f.StringArray("param", nil, "the `VALUE` of $1, then of $2, and so on")
	format := f.StringP("format", "f", string(tableFormat), "print as `FORMAT`: "+formatNames)
	c.output.addFlags(f)
	addPictureFlags(f, &c.style)
	f.BoolVar(&c.overwrite, "overwrite", false, "let output replace a file, a Zarr store or a folder of partitions")
	f.BoolVar(&c.verbatim, "verbatim", false, "in CSV, do not guard text that a spreadsheet would run as a formula")
	f.IntVar(&c.engine.Threads, "threads", 0, "compute on `N` threads (default: every core)")
	memoryLimit := f.String("memory-limit", "", "hold at most `SIZE`, such as 256MB or 1GiB (default: half of memory)")
	f.StringVar(&c.engine.TempDir, "temp-dir", "", "spill what does not fit in memory to `FOLDER`")
	c.profiling.declare(f)
	f.BoolVar(&c.version, "version", false, "print the version")
	f.BoolVarP(&c.help, "help", "h", false, "print this help")

	if err := f.Parse(shieldComments(args)); err != nil {
		return nil, usageError{err}
	}
	if c.help || c.version {
		return c, nil
	}
	for _, text := range *params {
		c.params = append(c.params, parseParam(text))
	}
	var err error
	if c.format, err = c.checkOutput(*format); err != nil {
		return nil, usageError{err}
	}
	if err := c.checkResources(*memoryLimit); err != nil {
		return nil, err
	}
	if err := c.profiling.checkPaths(); err != nil {
		return nil, err
	}
	if err := c.addSources(*tables, c.takeSQL(f.Args())); err != nil {
		return nil, err
	}
	return c, c.addOptions(*options)
}

// shieldComments keeps SQL that begins with a -- comment from being read as a flag.
func shieldComments(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "--") && strings.ContainsAny(name, " \n") && strings.Contains(arg, "\n") {
			args[i] = " " + arg
		}
	}
	return args
}

// takeSQL takes the last argument as the SQL, unless it is a source, and returns the others.
func (c *config) takeSQL(args []string) []string {
	last := len(args) - 1
	if last < 0 || looksLikeSource(args[last]) {
		return args
	}
	c.sql, c.hasSQL = args[last], true
	return args[:last]
}

func (c *config) checkResources(memoryLimit string) error {
	if c.flags.Changed("threads") && (c.engine.Threads < 1 || c.engine.Threads > limits.Threads) {
		return usagef("--threads takes a number from 1 to %d, not %d", limits.Threads, c.engine.Threads)
	}
	if c.flags.Changed("memory-limit") {
		var ok bool
		if c.engine.MemoryLimit, ok = budget.ParseBytes(memoryLimit); !ok {
			return usagef("--memory-limit takes a size such as 256MB or 1GiB, not %q", memoryLimit)
		}
	}
	if c.engine.TempDir != "" {
		if info, err := os.Stat(c.engine.TempDir); err != nil || !info.IsDir() {
			return usagef("--temp-dir %s is not a folder", c.engine.TempDir)
		}
	}
	return nil
}
