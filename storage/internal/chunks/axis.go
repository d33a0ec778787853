package chunks

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// smallAxis is the bytes below which an axis is not worth counting, as a set has one for each file.
const smallAxis = 32 << 10

// Axis implements grid.Session.
func (s *Session) Axis(ctx context.Context, v *grid.Variable) (*vec.Vector, error) {
	s.tally(v) // for what it has lost, whichever query read it
	return v.Axis.Get(ctx, func() (*vec.Vector, error) {
		defer s.Meter.Opening("the axis " + v.Name)()
		return s.ReadAll(ctx, v)
	})
}

// scratch returns a session for the chunks that coordinates are decoded from, which a small memory limit must not refuse.
func (s *Session) scratch() *Session {
	scratch := NewSession(budget.New(max(limits.AxisBytes, s.memory.Total())))
	scratch.DecodeFault, scratch.forAxes = s.DecodeFault, true
	return scratch
}

// smallScratch is one scratch session for all the small axes, of which each file of a set has a few.
func (s *Session) smallScratch() *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.small == nil {
		s.small = s.scratch()
	}
	return s.small
}

// ReadAll implements grid.Session. It reads the chunks side by side.
func (s *Session) ReadAll(ctx context.Context, v *grid.Variable) (*vec.Vector, error) {
	if v.Unsupported != nil {
		return nil, v.Unsupported
	}
	if len(v.Dims) > 0 && v.Dims[0].Len > limits.AxisLength {
		return nil, fault.New(fault.ErrLimit, "the axis %s has %d positions, which is over the limit of %d", v.Name, v.Dims[0].Len, limits.AxisLength)
	}
	boxes := shares(v)
	if len(v.Dims) > 0 {
		// Several parts are held while they are put together.
		size := int64(v.Dims[0].Len) * int64(v.Type.Layout().Width()*min(len(boxes), 2))
		// Axes stay with their dataset, so the first limits.AxisBytes are outside the memory limit.
		if size > smallAxis && !s.freeAxes.TryReserve(size) {
			if err := s.memory.Reserve(size, "the axis "+v.Name); err != nil {
				return nil, err
			}
		}
	}
	session := s.smallScratch()
	if len(v.Dims) > 0 && v.Dims[0].Len > smallAxis {
		session = s.scratch()
		defer session.Close()
	}
	read := func(ctx context.Context, box grid.Box, dst *vec.Vector) (err error) {
		defer fault.Contain(&err)
		r := session.NewReader(v, grid.Once, nil)
		defer r.Close()
		return r.Read(ctx, box, dst)
	}
	values := vec.New(v.Type, 0)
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
	if v.Cells.Remote() {
		workers = 1
	}
	boxes := make([]grid.Box, min(chunks, workers))
	for i := range boxes {
		first, last := i*chunks/len(boxes), (i+1)*chunks/len(boxes)-1
		boxes[i] = grid.Box{{{Lo: edges.Chunk(first).Lo, Hi: edges.Chunk(last).Hi}}}
	}
	return boxes
}
