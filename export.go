package ravel

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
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
	s, err := e.parse(sql, args)
	if err != nil {
		return report, err
	}
	if err := checkExported(s.statements); err != nil {
		return report, err
	}
	for i, statement := range s.statements {
		var current *execution
		result, err := s.runPlan(ctx, statement, func(ctx context.Context, x *execution) (_ plan.Node, err error) {
			if current = x; i < len(s.statements)-1 {
				return x.plan(ctx, statement)
			}
			report.Rows, err = x.export(ctx, statement, path, export.Options(options))
			return &plan.Values{}, err
		})
		if err == nil {
			result.Release()
			err = result.Err()
		}
		if current != nil {
			report.Warnings, report.Profile = append(report.Warnings, current.warnings...), current.meter.Profile()
		}
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// checkExported requires that the last statement, and no other, has rows to write.
func checkExported(statements []ast.Statement) error {
	if len(statements) == 0 {
		return fault.New(fault.ErrSyntax, "the query is empty")
	}
	for i, statement := range statements {
		hasRows, last := true, i == len(statements)-1
		switch statement.(type) {
		case *ast.CreateView, *ast.DropView, *ast.Copy:
			hasRows = false
		}
		if hasRows != last {
			return fault.At(statement.Offset(), fault.New(fault.ErrQuery, "an output takes one result, from the last statement; use COPY for any other"))
		}
	}
	return nil
}

// copyTo runs COPY, and returns its count of rows.
func (x *execution) copyTo(ctx context.Context, s *ast.Copy) (plan.Node, error) {
	if !x.options.AllowPaths {
		return nil, fault.At(s.Offset(), fault.New(fault.ErrPermission, "SQL may not write files here: call Engine.Export, or set Options.AllowPaths"))
	}
	var options export.Options
	for _, option := range s.Options {
		if err := options.Set(option); err != nil {
			return nil, fault.At(option.Offset(), err)
		}
	}
	rows, err := x.export(ctx, s.Query, s.Path, options)
	count := types.IntValue(rows)
	return &plan.Values{Out: []*plan.Column{{Name: "count", Type: count.Type}}, Rows: [][]plan.Expr{{&plan.Const{Value: count}}}}, err
}

// export writes a statement's result. The statement's profile ends with the writing.
func (x *execution) export(ctx context.Context, statement ast.Statement, path string, options export.Options) (rows int64, err error) {
	job := export.Job{Path: path, Warn: func(message string) { x.warnings = append(x.warnings, message) }}
	if job.Options, err = options.Complete(path); err != nil {
		return 0, err
	}
	if job.Root, err = x.plan(ctx, statement); err != nil {
		return 0, err
	}
	for _, dataset := range x.opened {
		job.Sources = append(job.Sources, dataset.Paths...)
	}
	if rows, err = x.runJob(ctx, &job); err != nil {
		return 0, err
	}
	return rows, x.meter.End(nil)
}

func (x *execution) runJob(ctx context.Context, job *export.Job) (int64, error) {
	var release func()
	job.Resources, release = x.resources(ctx)
	defer release()
	defer job.Resources.Meter.Asked(meter.Now())
	return job.Run(ctx)
}
