package engine

import (
	"context"
	"io"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/stats"
)

// Exported is ravel.Exported.
type Exported struct {
	Rows     int64
	Warnings []string
	Profile  *stats.Profile
}

// Destination is where a result is written: to Path, or else to Stream.
type Destination struct {
	Path   string
	Stream io.Writer
}

func (d Destination) complete(options export.Options) (export.Options, error) {
	if d.Stream != nil {
		return options.CompleteStream()
	}
	return options.Complete(d.Path)
}

// Export runs a script, and writes the result of its last statement.
func (session *Session) Export(ctx context.Context, to Destination, options export.Options, sql string, args []any) (report Exported, err error) {
	s, err := session.parse(sql, args)
	if err != nil {
		return report, err
	}
	if err := checkExported(s.statements); err != nil {
		return report, err
	}
	if options, err = to.complete(options); err != nil {
		return report, err
	}
	for i, node := range s.statements {
		x, err := s.begin(ctx, node)
		if err != nil {
			return report, err
		}
		var written int64
		err = x.perform((*execution).plan, func(rows plan.Node) error {
			if i < len(s.statements)-1 {
				return nil
			}
			return x.work(func() error { return x.write(rows, to, options, strings.TrimSpace(sql), &written) })
		})
		err = x.end(err)
		report.Warnings, report.Profile = append(report.Warnings, x.state.Warnings()...), x.meter.Profile()
		if err != nil {
			return report, err
		}
		report.Rows = written
	}
	return report, nil
}

// checkExported requires that the last statement, and no other, has rows to write.
func checkExported(statements []ast.Statement) error {
	if len(statements) == 0 {
		return errEmpty
	}
	for i, statement := range statements {
		if last := i == len(statements)-1; onlyReads(statement) != last {
			return fault.At(statement.Offset(), fault.New(fault.ErrQuery, "an output takes one result, from the last statement; use COPY for any other"))
		}
	}
	return nil
}

func (x *execution) planCopy(s *ast.Copy) (a action, err error) {
	switch {
	case x.rules.NoPaths:
		return a, fault.At(s.Offset(), fault.New(fault.ErrPermission, "SQL may not write files in this session"))
	case !x.options.AllowPaths:
		return a, fault.At(s.Offset(), fault.New(fault.ErrPermission, "SQL may not write files here: call Engine.Export, or set Options.AllowPaths"))
	}
	var options export.Options
	for _, option := range s.Options {
		if err := options.Set(option); err != nil {
			return a, fault.At(option.Offset(), err)
		}
	}
	if options, err = options.Complete(s.Path); err != nil {
		return a, err
	}
	root, err := x.planQuery(s.Query)
	rows, count := x.countOf()
	return action{rows: rows, effect: func() error { return x.write(root, Destination{Path: s.Path}, options, x.textOf(s), count) }}, err
}

// write runs a plan into a destination, and sets its number of rows. The query is for the history.
func (x *execution) write(root plan.Node, to Destination, options export.Options, query string, rows *int64) (err error) {
	job := export.Job{
		Root: root, Path: to.Path, Stream: to.Stream, Query: query, Options: options,
		Sources: x.paths, Confirm: x.confirm, State: x.state, Painter: x.caller.Painter,
	}
	*rows, err = job.Run(x.ctx)
	return err
}
