package chunks

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/budget"
	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/grid"
	"github.com/ravelsql/ravel/internal/limits"
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/internal/vec"
)

// Axis returns the Axis function of a variable of one dimension. A failure is not
// remembered, so one query's cancellation does not fail the next.
func Axis(v *grid.Variable) func(context.Context) (*vec.Vector, error) {
	turn := make(chan struct{}, 1)
	var values *vec.Vector
	return func(ctx context.Context) (_ *vec.Vector, err error) {
		select {
		case turn <- struct{}{}:
			defer func() { <-turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if values == nil {
			defer meter.Opening(ctx, "the axis "+v.Name)()
			values, err = ReadAll(ctx, v)
		}
		return values, err
	}
}

// ReadAll reads a scalar, or all of a variable of one dimension with its chunks side by side.
func ReadAll(ctx context.Context, v *grid.Variable) (*vec.Vector, error) {
	if v.Unsupported != nil {
		return nil, v.Unsupported
	}
	if len(v.Dims) > 0 && v.Dims[0].Len > limits.AxisLength {
		return nil, fault.New(fault.ErrLimit, "the axis %s has %d positions, which is over the limit of %d", v.Name, v.Dims[0].Len, limits.AxisLength)
	}
	session := NewSession(budget.Unlimited())
	defer session.Close()
	read := func(ctx context.Context, box grid.Box, dst *vec.Vector) (err error) {
		defer fault.Contain(&err)
		r := session.NewReader(v, grid.Once, nil)
		defer r.Close()
		return r.Read(ctx, box, dst)
	}
	values := vec.New(v.Type, 0)
	boxes := shares(v)
	if len(boxes) == 1 {
		if err := read(ctx, boxes[0], values); err != nil {
			return nil, err
		}
		return values, nil
	}
	parts := make([]vec.Vector, len(boxes))
	group, ctx := errgroup.WithContext(ctx)
	for i, box := range boxes {
		group.Go(func() error { return read(ctx, box, &parts[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	values.Reset(v.Type, v.Dims[0].Len)
	for i, box := range boxes {
		copyValues(values, box[0][0].Lo, &parts[i], 0, parts[i].Len())
	}
	return values, nil
}

// shares deals a variable's chunks out among the cores. A remote one stays
// whole, since one Read fetches side by side and can merge its requests.
func shares(v *grid.Variable) []grid.Box {
	if len(v.Dims) == 0 {
		return []grid.Box{{}}
	}
	edges := v.Chunks[0]
	chunks, workers := edges.Count(), runtime.GOMAXPROCS(0)
	if cells, ok := v.Cells.(Cells); ok && cells.remote() {
		workers = 1
	}
	boxes := make([]grid.Box, min(chunks, workers))
	for i := range boxes {
		first, last := i*chunks/len(boxes), (i+1)*chunks/len(boxes)-1
		boxes[i] = grid.Box{{{Lo: edges.Chunk(first).Lo, Hi: edges.Chunk(last).Hi}}}
	}
	return boxes
}
