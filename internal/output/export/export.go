// Package export writes a plan's result to a path: as a grid, a table or a picture.
package export

import (
	"context"
	"io"
	"os"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/output/export/netcdf"
	"github.com/ravelsql/ravel/internal/output/export/zarr"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/output/staging"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Job is one result to write.
type Job struct {
	Root plan.Node
	Path string
	// Options have been through Complete.
	Options Options
	// Sources are paths that the statement reads, besides those of the plan's scans.
	Sources []string
	// Confirm is as in staging.Target.
	Confirm func() error
	State   *statement.State
	// Painter is nil if pictures cannot be drawn.
	Painter Painter
}

func (j *Job) warn(message string) { j.State.Warn(message) }

// Painter returns a sink that draws a grid, as "png" or "svg".
type Painter func(out io.Writer, format string, env gridding.Env, warn func(string)) gridding.Sink

// Run writes the result, and returns its number of rows.
func (j *Job) Run(ctx context.Context) (rows int64, err error) {
	target := staging.Target{Path: j.Path, Overwrite: j.Options.Overwrite, Sources: j.Sources, Confirm: j.Confirm, Chores: j.State.Chores}
	for n := range plan.Walk(j.Root) {
		if scan, ok := n.(*plan.Scan); ok {
			target.Sources = append(target.Sources, scan.Dataset.Paths...)
		}
	}
	var write func(*os.File) error
	switch format := j.Options.Format; {
	case format == formatZarr:
		err = target.WriteFolder(ctx, func(folder string) error {
			return j.writeGrid(ctx, &rows, func(env gridding.Env) gridding.Sink {
				return encode.New(zarr.New(folder, j.Options.ZarrVersion, zarr.Codec(j.Options.Codec), env.Threads), env, j.warn)
			})
		})
		return rows, err
	case format == formatNetCDF:
		write = func(file *os.File) error {
			return j.writeGrid(ctx, &rows, func(env gridding.Env) gridding.Sink { return encode.New(netcdf.New(file), env, j.warn) })
		}
	case !j.Options.gridded():
		write = func(file *os.File) error { return j.writeTable(ctx, &rows, file) }
	case j.Painter == nil:
		return 0, fault.New(fault.ErrUnsupported, "only the ravel command draws pictures")
	default:
		write = func(file *os.File) error {
			return j.writeGrid(ctx, &rows, func(env gridding.Env) gridding.Sink { return j.Painter(file, format, env, j.warn) })
		}
	}
	err = target.WriteFile(ctx, write)
	return rows, err
}

func (j *Job) writeGrid(ctx context.Context, rows *int64, newSink func(gridding.Env) gridding.Sink) error {
	layout, err := gridding.NewLayout(ctx, j.State.Session, j.Root, j.Options.Dims, j.Options.Chunks)
	if err != nil {
		return err
	}
	env := gridding.Env{Workers: exec.Feed(ctx, layout.Root, j.State, "Write", j.Options.Format), Threads: cap(j.State.Slots)}
	env.Memory = env.Meter().Memory
	env.Shelf = scratch.NewShelf(scratch.Disk{Dir: j.State.TempDir, Chores: j.State.Chores, Written: &env.Meter().Spilled}, env.Memory)
	defer env.Shelf.Close()
	err = layout.Fill(ctx, env, newSink(env))
	for _, lane := range env.Meter().Lanes {
		*rows += lane.Rows
	}
	return err
}

func (j *Job) writeTable(ctx context.Context, rows *int64, file *os.File) error {
	records := exec.Run(ctx, j.Root, j.State)
	defer records.Close()
	out := &watchedWriter{Writer: file}
	w, err := rowfile.New(out, rowfile.Format(j.Options.Format), records.Schema(), rowfile.Options{Verbatim: j.Options.Verbatim, Warn: j.warn})
	if err != nil {
		return out.cause(err)
	}
	for {
		record, err := records.Next()
		if record != nil {
			*rows, err = *rows+record.NumRows(), w.Write(record)
			record.Release()
		}
		switch {
		case err != nil:
			w.Abort()
			return out.cause(err)
		case record == nil:
			return out.cause(w.Close())
		}
	}
}

// watchedWriter keeps a failure of the file, which the formats' libraries each wrap in their own way.
type watchedWriter struct {
	io.Writer
	failure error
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if w.failure == nil {
		w.failure = err
	}
	return n, err
}

func (w *watchedWriter) cause(err error) error {
	if w.failure != nil {
		return w.failure
	}
	return err
}
