package main

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// outputFlags are where a result is written, and how.
type outputFlags struct {
	path    string
	options export.Options
}

func (o *outputFlags) addFlags(f *pflag.FlagSet) {
	f.StringVarP(&o.path, "output", "o", "", "write to `PATH`, in the format of its extension: .zarr, .nc, .png, .svg, .csv, .parquet, …")
	f.String("dims", "", "the dimensions of a grid or a picture, as columns `A,B` (default: the GROUP BY keys or the source's axes)")
	f.String("zarr-version", "", "write Zarr of `VERSION` 2 or 3 (default 3)")
	f.String("codec", "", "compress Zarr with `CODEC`: zstd, blosc or none (default zstd)")
	f.String("chunks", "", "the `LENGTHS` of Zarr's chunks, as in time=24,lat=100")
}

// checkOutput takes the flags that COPY has as options, and returns the format of standard output.
func (c *config) checkOutput(format string) (rowfile.Format, error) {
	o := &c.output
	for _, name := range []string{"dims", "zarr-version", "codec", "chunks"} {
		flag := c.flags.Lookup(name)
		if !flag.Changed {
			continue
		}
		if o.path == "" {
			return "", usagef("--%s needs --output", name)
		}
		if err := o.options.Set(ast.Option{Name: strings.ReplaceAll(name, "-", "_"), Values: []string{flag.Value.String()}}); err != nil {
			return "", err
		}
	}
	switch {
	case !c.flags.Changed("output"):
		return parseFormat(format)
	case o.path == "":
		return "", usagef("--output needs a path")
	case c.flags.Changed("format"):
		o.options.Format = format
	}
	o.options.Overwrite, o.options.Verbatim = c.overwrite, c.verbatim
	_, err := o.options.Complete(o.path)
	return tableFormat, err
}

// export writes the result of a script to the output path.
func (s *session) export(ctx context.Context, sql string) error {
	report, err := s.engine.Export(ctx, s.output.path, ravel.ExportOptions(s.output.options), sql, s.params...)
	for _, warning := range report.Warnings {
		s.warn(warning)
	}
	return err
}
