package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/join"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// oneRow is the sink of a scalar subquery.
type oneRow struct {
	columns []*plan.Column
	mu      sync.Mutex
	row     *vec.Batch
}

func (o *oneRow) Consume(_ context.Context, _ *pipe.Worker, b *vec.Batch) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch rows := b.Rows(); {
	case rows == 0:
	case rows > 1 || o.row != nil:
		return join.ErrSecondRow
	default:
		o.row = new(vec.Flattener).Flatten(b).Clone()
	}
	return nil
}

func (o *oneRow) Finish(context.Context) (pipe.Source, error) {
	if o.row == nil {
		o.row = vec.Table(1)
		for _, column := range o.columns {
			o.row.Cols = append(o.row.Cols, vec.Constant(types.NullOf(column.Type)))
		}
	}
	return pipe.Parts(1, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error { return push(o.row) }), nil
}

func (*oneRow) Close() {}

// shared holds the result of a plan that is read more than once: as the tiles
// that it came in, and on disk once those have taken their share of memory.
type shared struct {
	env    *pipe.Env
	source pipe.Source
	start  func()
	stop   context.CancelFunc
	ready  chan struct{}
	err    error // set before ready is closed

	mu    sync.Mutex
	parts []*sharedPart
	open  []*sharedPart // by worker
	disk  *scratch.File
}

type sharedPart struct {
	partition int
	tiles     []*vec.Batch
	spilled   []scratch.Ref // the tiles after those
}

func (q *query) reuse(subplan *plan.Shared, env *pipe.Env) pipe.Source {
	s := q.shared[subplan]
	if s == nil {
		s = &shared{env: env, source: q.compile(subplan.Plan, env.Meter.Depth+1), open: make([]*sharedPart, env.Threads), ready: make(chan struct{})}
		ctx, stop := context.WithCancel(q.ctx)
		s.start, s.stop = sync.OnceFunc(func() { q.background.Go(func() { s.fill(ctx) }) }), stop
		q.shared[subplan] = s
		s.disk = scratch.NewFile(env.Disk())
		q.onClose(s.disk.Close)
	}
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		// A LIMIT may cancel the first reader, which must not wait, while others still need the rows.
		s.start()
		select {
		case <-s.ready:
		case <-ctx.Done():
			return ctx.Err()
		}
		if s.err != nil {
			return s.err
		}
		return pipe.Forward(ctx, pipe.Parts(len(s.parts), s.replay), offer)
	})
}

func (s *shared) fill(ctx context.Context) {
	defer close(s.ready)
	defer fault.Contain(&s.err)
	s.err = s.env.Drain(ctx, s.source, s.keep)
	slices.SortFunc(s.parts, func(a, b *sharedPart) int { return cmp.Compare(a.partition, b.partition) })
}

func (s *shared) keep(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	part, memory, size := s.partOf(w), s.env.Memory, b.Footprint()
	if part.spilled == nil && memory.Used()+size < memory.Share(budget.SharedRows) && memory.TryReserve(size) {
		part.tiles = append(part.tiles, b.Clone())
		return nil
	}
	ref, err := s.disk.PutBatch(b)
	part.spilled = append(part.spilled, ref)
	return err
}

func (s *shared) partOf(w *pipe.Worker) *sharedPart {
	s.mu.Lock()
	defer s.mu.Unlock()
	if part := s.open[w.ID]; part == nil || part.partition != w.Partition {
		s.open[w.ID] = &sharedPart{partition: w.Partition}
		s.parts = append(s.parts, s.open[w.ID])
	}
	return s.open[w.ID]
}

func (s *shared) replay(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
	for _, tile := range s.parts[part].tiles {
		if err := push(tile); err != nil {
			return err
		}
	}
	var decoder scratch.Decoder
	for _, ref := range s.parts[part].spilled {
		tile, err := s.disk.GetBatch(ref, &decoder)
		if err == nil {
			err = push(tile)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
