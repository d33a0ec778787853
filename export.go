package ravel

import (
	"context"

	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/stats"
)

// ExportOptions say how a result is written. The zero value is a good default. See docs/output.md.
type ExportOptions struct {
	// Format is zarr, netcdf, csv, json, jsonl, markdown, parquet or arrow. The default follows from the path's extension.
	Format string
	// Dims names the columns that are a grid's dimensions. The default is the GROUP BY keys or the source's axes.
	Dims []string
	// Overwrite allows a file or a Zarr store to be replaced.
	Overwrite bool
	// ZarrVersion is 3, the default, or 2.
	ZarrVersion int
	// Codec compresses Zarr's chunks: zstd, the default, blosc or none.
	Codec string
	// Chunks gives the length of Zarr's chunks along any of the dimensions.
	Chunks map[string]int
	// Verbatim leaves text in CSV as it is, even if a spreadsheet would run it as a formula.
	Verbatim bool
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
	written, err := e.core.Export(ctx, path, export.Options(options), sql, args)
	return Exported(written), err
}
