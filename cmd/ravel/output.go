package main

import (
	"context"
	"slices"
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

// optionFlags are those that COPY has as options. The last few also apply to standard output.
var optionFlags = []string{"dims", "attr", "append", "zarr-version", "chunks", "partition-by", "compression-level", "codec", "compression", "delimiter", "header"}

func (o *outputFlags) addFlags(f *pflag.FlagSet) {
	f.StringVarP(&o.path, "output", "o", "", "write to `PATH`, in the format of its extension: .zarr, .nc, .nc4, .png, .svg, .csv, .parquet, …")
	f.String("dims", "", "the dimensions of a grid or a picture, as columns `A,B` (default: the GROUP BY keys or the source's axes)")
	f.StringArray("attr", nil, "set an attribute of a grid with `[VAR.]NAME=VALUE`, or with no value remove it; may be repeated")
	f.String("append", "", "add the result to a Zarr store, along its dimension `DIM`")
	f.String("zarr-version", "", "write Zarr of `VERSION` 2 or 3 (default 3)")
	f.String("chunks", "", "the `LENGTHS` of the chunks of Zarr or NetCDF-4, as in time=24,lat=100")
	f.String("partition-by", "", "write a folder with a table for each value of the columns `A,B`")
	f.String("codec", "", "compress with `CODEC`, such as zstd, blosc, gzip or none")
	f.String("compression", "", "the same as --codec `CODEC`")
	f.String("compression-level", "", "deflate NetCDF-4 at `LEVEL` 1 to 9 (default 4)")
	f.String("delimiter", "", "put `TEXT` between the fields of CSV (default: a comma)")
	f.Bool("header", true, "begin CSV with the columns' names; --header=false does not")
}

// checkOutput takes the flags that COPY has as options, and returns the format of standard output.
func (c *config) checkOutput(format string) (rowfile.Format, error) {
	o := &c.output
	o.options.Verbatim = c.verbatim
	for _, name := range optionFlags {
		flag := c.flags.Lookup(name)
		if !flag.Changed {
			continue
		}
		if streamed := slices.Index(optionFlags, name) >= slices.Index(optionFlags, "codec"); o.path == "" && (!streamed || format == string(tableFormat)) {
			return "", usagef("--%s needs --output", name)
		}
		values := []string{flag.Value.String()}
		if repeated, ok := flag.Value.(pflag.SliceValue); ok {
			values = repeated.GetSlice()
		}
		if err := o.options.Set(ast.Option{Name: strings.ReplaceAll(name, "-", "_"), Values: values}); err != nil {
			return "", err
		}
	}
	switch {
	case !c.flags.Changed("output"):
		return o.checkPrinted(format)
	case o.path == "":
		return "", usagef("--output needs a path")
	case c.flags.Changed("format"):
		o.options.Format = format
	}
	o.options.Overwrite = c.overwrite
	_, err := o.options.Complete(o.path)
	return tableFormat, err
}

func (o *outputFlags) checkPrinted(name string) (rowfile.Format, error) {
	format, err := parseFormat(name)
	if err == nil && format != tableFormat {
		_, err = o.printed(format)
	}
	return format, err
}

// printed returns the options of standard output, in a format that the shell can change.
func (o *outputFlags) printed(format rowfile.Format) (export.Options, error) {
	options := o.options
	options.Format = string(format)
	return options.CompleteStream()
}

// export writes the result of a script to the output path.
func (s *session) export(ctx context.Context, sql string) error {
	report, err := s.engine.Export(ctx, s.output.path, ravel.ExportOptions(s.output.options), sql, s.params...)
	for _, warning := range report.Warnings {
		s.warn(warning)
	}
	return err
}
