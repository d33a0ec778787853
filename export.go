package ravel

import (
	"context"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/engine"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/stats"
)

// ExportOptions say how a result is written. The zero value is a good default. See docs/output.md.
type ExportOptions struct {
	// Format is zarr, netcdf, netcdf4, csv, json, jsonl, markdown, parquet or arrow. The default follows from the path's extension.
	Format string
	// Dims names the columns that are a grid's dimensions. The default is the GROUP BY keys or the source's axes.
	Dims []string
	// Overwrite allows a file, a Zarr store or a folder of partitions to be replaced.
	Overwrite bool
	// ZarrVersion is 3, the default, or 2.
	ZarrVersion int
	// Codec is the compression, with the default first: zstd, blosc or none for Zarr; deflate or none for
	// NetCDF-4; snappy, zstd, gzip, lz4 or none for Parquet; none, gzip or zstd for text.
	Codec string
	// Chunks gives the length of the chunks of Zarr or NetCDF-4 along any of the dimensions.
	Chunks map[string]int
	// Verbatim leaves text in CSV as it is, even if a spreadsheet would run it as a formula.
	Verbatim bool
	// Level is that of NetCDF-4's deflate, from 1 to 9. The default is 4.
	Level int
	// Attrs sets attributes of a grid's variable, as in "tas.units", or of the whole, as in "title".
	// A value is text, a number or a slice of either. Nil or "" removes the attribute.
	Attrs map[string]any
	// Append names the dimension along which the result is added to a Zarr store that exists.
	Append string
	// Delimiter stands between the fields of CSV. The default is a comma.
	Delimiter string
	// NoHeader leaves the line of names out of CSV.
	NoHeader bool
	// PartitionBy makes the path a folder, with a table for each value of some columns, as in year=2020/data_0.parquet.
	PartitionBy []string
}

// Exported reports on a result that was written.
type Exported struct {
	Rows     int64
	Warnings []string
	// Profile is nil if the statement did not begin.
	Profile *stats.Profile
}

// Export writes a statement's result to a local path, which does not need
// Options.AllowPaths. The output appears only once it is whole: after an error
// or a cancellation, whatever was there is as it was, and the report has no rows.
//
// Earlier statements in the SQL, such as CREATE VIEW, run first, and must have no rows of their own.
// The arguments are as for [Engine.Query].
func (e *Engine) Export(ctx context.Context, path string, options ExportOptions, sql string, args ...any) (report Exported, err error) {
	defer publish(&err, sql)
	written, err := e.core.Default.Export(ctx, engine.Destination{Path: path}, export.Options(options), sql, args)
	return Exported(written), err
}

// ExportTo is [Engine.Export] to a writer, which it does not close. The options' Format must be one that is
// streamed: csv, json, jsonl, markdown, parquet or arrow. After an error, a part of the result may have been written.
func (e *Engine) ExportTo(ctx context.Context, w io.Writer, options ExportOptions, sql string, args ...any) (report Exported, err error) {
	return e.session().ExportTo(ctx, w, options, sql, args...)
}

// ExportTo is [Engine.ExportTo] with the session's names.
func (s *Session) ExportTo(ctx context.Context, w io.Writer, options ExportOptions, sql string, args ...any) (report Exported, err error) {
	defer publish(&err, sql)
	if w == nil {
		return report, fault.New(fault.ErrQuery, "the writer is nil")
	}
	written, err := s.core.Export(ctx, engine.Destination{Stream: w}, export.Options(options), sql, args)
	return Exported(written), err
}
