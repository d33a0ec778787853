// Package export writes a plan's result to a path: as a grid, a table or a picture.
package export

import (
	"context"
	"io"
	"os"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/output/export/appending"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/output/export/netcdf"
	"github.com/ravelsql/ravel/internal/output/export/netcdf4"
	"github.com/ravelsql/ravel/internal/output/export/zarr"
	"github.com/ravelsql/ravel/internal/output/staging"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Job is one result to write.
type Job struct {
	Root plan.Node
	// The result goes to Path, or else to Stream.
	Path   string
	Stream io.Writer
	// Query is the SQL, for a grid's history.
	Query string
	// Options have been through Complete.
	Options Options
	// Sources are paths that the statement reads, besides those of the plan's scans.
	Sources []string
	// Confirm is as in staging.Target.
	Confirm func() error
	State   *statement.State
	// Painter is nil if pictures cannot be drawn.
	Painter Painter

	rows int64
}

func (j *Job) warn(message string) { j.State.Warn(message) }

// Run writes the result, and returns its number of rows.
func (j *Job) Run(ctx context.Context) (rows int64, err error) {
	target := staging.Target{
		Path: j.Path, Overwrite: j.Options.Overwrite, Sources: j.Sources, Confirm: j.Confirm, Chores: j.State.Chores, Fault: j.State.Knobs.OutputFault,
	}
	for n := range plan.Walk(j.Root) {
		if scan, ok := n.(*plan.Scan); ok {
			target.Sources = append(target.Sources, scan.Dataset.Paths...)
		}
	}
	switch o := j.Options; {
	case j.Stream != nil:
		err = j.writeStream(ctx, j.Stream)
	case o.Append != "":
		err = j.append(ctx, target)
	case len(o.PartitionBy) > 0:
		target.Partitioned = true
		err = target.WriteFolder(ctx, func(folder string) error { return j.writePartitions(ctx, folder) })
	case o.Format == formatZarr:
		err = target.WriteFolder(ctx, func(folder string) error {
			return j.writeArrays(ctx, func(env gridding.Env) encode.Store {
				return zarr.New(folder, o.ZarrVersion, zarr.Codec(o.Codec), env.Threads)
			})
		})
	case o.gridded() && !o.isArrays() && j.Painter == nil:
		err = fault.New(fault.ErrUnsupported, "only the ravel command draws pictures")
	default:
		err = target.WriteFile(ctx, func(file *os.File) error { return j.writeFile(ctx, file) })
	}
	return j.rows, err
}

func (j *Job) writeFile(ctx context.Context, file *os.File) error {
	switch j.Options.Format {
	case formatNetCDF:
		return j.writeArrays(ctx, func(env gridding.Env) encode.Store { return netcdf.New(file, env) })
	case formatNetCDF4:
		return j.writeArrays(ctx, func(env gridding.Env) encode.Store { return netcdf4.New(file, j.Options.Level, env) })
	case formatPNG, formatSVG:
		return j.draw(ctx, file)
	default:
		return j.writeStream(ctx, file)
	}
}

// append allows the query to read the store, since nothing there changes until it has ended.
func (j *Job) append(ctx context.Context, target staging.Target) (err error) {
	revision, err := target.Revise(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if untidy := revision.Close(); untidy != nil && err == nil {
			j.warn("the rows were appended, but the next append will have to tidy up: " + untidy.Error())
		}
	}()
	appender, err := appending.Open(ctx, j.State, revision, j.Options.Append)
	if err != nil {
		return err
	}
	defer appender.Close()
	if len(j.Options.Attrs) > 0 {
		j.warn("appending leaves the store's attributes as they are; those that are given only describe the new rows")
	}
	return j.writeGrid(ctx, appender.Sink)
}

func (j *Job) writeArrays(ctx context.Context, newStore func(gridding.Env) encode.Store) error {
	return j.writeGrid(ctx, func(env gridding.Env) gridding.Sink { return encode.New(newStore(env), env, j.warn) })
}

func (j *Job) writeGrid(ctx context.Context, newSink func(gridding.Env) gridding.Sink) error {
	o := j.Options
	options := gridding.Options{Dims: o.Dims, Chunks: o.Chunks, Along: o.Append, Query: j.Query, Edits: o.Attrs, Alone: !o.isArrays()}
	layout, err := gridding.NewLayout(ctx, j.State.Session, j.Root, options)
	if err != nil {
		return err
	}
	env := gridding.NewEnv(exec.Feed(ctx, layout.Root, j.State, "Write", o.Format), j.State)
	defer env.Shelf.Close()
	err = layout.Fill(ctx, env, newSink(env))
	for _, lane := range env.Meter().Lanes {
		j.rows += lane.Rows
	}
	return err
}
