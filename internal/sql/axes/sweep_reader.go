package axes

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sweepReader evaluates a sweep's expressions, for one goroutine.
type sweepReader struct {
	scan    *plan.Scan
	program *eval.Program
	batch   vec.Batch
	// For each column, one of these is set.
	axes    []*Column
	readers []grid.Reader
	reads   []plan.Read
}

func (s *Sweep) newReader(ctx context.Context, exprs []plan.Expr) (_ *sweepReader, err error) {
	columns := plan.ColumnsOf(exprs...)
	r := &sweepReader{scan: s.Scan, program: eval.New(exprs, columns), axes: make([]*Column, len(columns)), readers: make([]grid.Reader, len(columns))}
	r.batch.Shape = slices.Repeat(vec.Shape{1}, len(s.Scan.Dims))
	for i, column := range columns {
		read, _ := s.Scan.ReadOf(column)
		r.reads, r.batch.Cols = append(r.reads, read), append(r.batch.Cols, new(vec.Vector))
		if _, onAxis := s.Scan.AxisOf(read); !onAxis {
			r.readers[i] = s.State.Session.NewReader(read.Variable, grid.Once, nil)
		} else if r.axes[i], err = Load(ctx, s.State.Session, s.Scan, read); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// at takes a box over some of the scan's dimensions.
func (r *sweepReader) at(ctx context.Context, dims []int, box grid.Box) (*vec.Batch, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, d := range dims {
		r.batch.Shape[d] = box[i].Len()
	}
	for i, read := range r.reads {
		if axis := r.axes[i]; axis != nil {
			r.batch.Cols[i] = axis.At(box[slices.Index(dims, axis.Axis)])
			continue
		}
		var own grid.Box
		var span vec.Dims
		for _, d := range axesOf(r.scan, read.Variable) {
			own, span = append(own, box[slices.Index(dims, d)]), span|vec.Dim(d)
		}
		if err := r.readers[i].Read(ctx, own, r.batch.Cols[i]); err != nil {
			return nil, err
		}
		r.batch.Cols[i].Dims = span
	}
	return r.program.Run(&r.batch)
}

func (r *sweepReader) close() {
	for _, reader := range r.readers {
		if reader != nil {
			reader.Close()
		}
	}
}
