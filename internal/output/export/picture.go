package export

import (
	"context"
	"io"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Painter draws a result.
type Painter func(context.Context, *Picture) error

// Picture is a result to draw, which its painter runs once: as a grid, or as rows.
type Picture struct {
	Root plan.Node
	// Dims are the grid's dimensions, or nil to infer them.
	Dims   []string
	Format string // "png" or "svg"
	Out    io.Writer
	State  *statement.State

	job *Job
}

func (j *Job) draw(ctx context.Context, out io.Writer) error {
	return j.Painter(ctx, &Picture{Root: j.Root, Dims: j.Options.Dims, Format: j.Options.Format, Out: out, State: j.State, job: j})
}

// Grid runs the result into a sink.
func (p *Picture) Grid(ctx context.Context, newSink func(gridding.Env) gridding.Sink) error {
	p.job.Options.Dims = p.Dims
	return p.job.writeGrid(ctx, newSink)
}

// Rows returns the result as one flat batch.
func (p *Picture) Rows(ctx context.Context) (*vec.Batch, error) {
	tiles, err := exec.Collect(ctx, p.Root, p.State)
	if err != nil {
		return nil, err
	}
	rows, err := vec.Concatenate(plan.TypesOf(p.Root.Columns()), tiles, func(more int64) error { return p.State.Memory.Reserve(more, "the picture") })
	if err == nil {
		p.job.rows = int64(rows.Cells())
	}
	return rows, err
}
