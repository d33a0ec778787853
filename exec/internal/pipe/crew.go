package pipe

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Lookahead is how many partitions may wait for a worker. Remote chunks are fetched while they do.
const Lookahead = 64

// Crew runs the pipelines of one query.
type Crew struct {
	// Slots are the engine's threads: a worker holds one while it computes.
	Slots chan struct{}
	Meter *meter.Query

	inline *Worker // that does all the work; see Env.Inline
}

// Worker is a goroutine that runs partitions.
type Worker struct {
	ID int // below Env.Threads
	// Partition is the number of the one that is running. Each worker's ascend.
	Partition int
	Clock     *meter.Clock
	// Tile is the place of the batch that is being pushed, if it comes of tiled Blocks.
	Tile *Tile

	slots   chan struct{}
	working bool
}

// Consume takes a pipeline's batches, from several workers at once.
type Consume func(ctx context.Context, w *Worker, b *vec.Batch) error

type assignment struct {
	Partition
	number int
}

// pipeline is one call of Drain.
type pipeline struct {
	*Crew
	queue   chan assignment
	consume Consume
	cancel  context.CancelFunc
	first   sync.Once
	err     error
}

// errExited is the outcome of work that never returns, as when a user's function calls runtime.Goexit.
var errExited = fault.New(fault.ErrInternal, "internal error: a worker's goroutine exited")

// Drain runs all of a source's partitions into consume, and returns when every worker has stopped.
func (c *Crew) Drain(ctx context.Context, source Source, consume Consume) error {
	if c.inline != nil {
		return c.drainInline(ctx, source, consume)
	}
	p := &pipeline{Crew: c, queue: make(chan assignment, Lookahead), consume: consume}
	ctx, p.cancel = context.WithCancel(ctx)
	defer p.cancel()
	group, ctx := errgroup.WithContext(ctx)
	start := func(work func() error) {
		group.Go(func() (err error) {
			err = errExited
			defer func() { p.stopFor(err) }()
			defer fault.Contain(&err)
			return work()
		})
	}
	start(func() error {
		defer close(p.queue)
		return p.assign(ctx, source, start)
	})
	err := group.Wait()
	for abandoned := range p.queue {
		abandoned.finish()
	}
	return cmp.Or(p.err, err)
}

// stopFor ends the pipeline if there is an error, sooner than the errgroup would: before the
// failed partition counts as done. The first error is kept, as the others only follow from it.
func (p *pipeline) stopFor(err error) {
	if err != nil {
		p.first.Do(func() { p.err = err })
		p.cancel()
	}
}

// assign queues the partitions, and starts workers as there comes to be work for them.
func (p *pipeline) assign(ctx context.Context, source Source, start func(func() error)) error {
	number := 0
	for partition, err := range source(ctx) {
		if err != nil {
			return err
		}
		if id := number; id < cap(p.Slots) {
			start(func() error { return p.work(ctx, id) })
		}
		select {
		case p.queue <- assignment{partition, number}:
			number++
		case <-ctx.Done():
			partition.finish()
			return ctx.Err()
		}
	}
	return nil
}

func (p *pipeline) work(ctx context.Context, id int) error {
	w := &Worker{ID: id, Clock: new(meter.Clock), slots: p.Slots}
	defer p.Meter.Retire(w.Clock)
	var labelled *meter.Operator
	for next := range p.queue {
		if next.operator != labelled {
			labelled = next.operator
			p.Meter.Label(labelled)
		}
		if err := p.run(ctx, w, next); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) run(ctx context.Context, w *Worker, next assignment) (err error) {
	err = errExited
	defer next.finish()
	// Whoever waits for this partition must not take its end for success.
	defer func() { p.stopFor(err) }()
	defer fault.Contain(&err)
	var chunks string
	if next.Chunks != nil {
		chunks = next.Chunks()
	}
	w.Partition = next.number
	record, refused := p.Meter.Begin(next.operator, w.ID, chunks, w.Clock)
	if refused != nil {
		return refused
	}
	defer func() {
		w.rest()
		err = cmp.Or(err, record.End())
	}()
	if err := w.resume(ctx); err != nil {
		return err
	}
	return next.Run(ctx, w, func(b *vec.Batch) error { return p.consume(ctx, w, b) })
}

func (p Partition) finish() {
	if p.Done != nil {
		p.Done()
	}
}

// Wait blocks in a phase, and lends the worker's thread to others meanwhile.
func (w *Worker) Wait(ctx context.Context, phase meter.Phase, block func() error) error {
	w.rest()
	previous := w.Clock.Switch(phase)
	err := block()
	w.Clock.Switch(previous)
	if err != nil {
		return err
	}
	return w.resume(ctx)
}

// Await is Wait for a channel to close, or for one signal on it.
func (w *Worker) Await(ctx context.Context, phase meter.Phase, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	default:
	}
	return w.Wait(ctx, phase, func() error {
		select {
		case <-signal:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

func (w *Worker) rest() {
	if w.working {
		<-w.slots
		w.working = false
	}
}

func (w *Worker) resume(ctx context.Context) error {
	defer w.Clock.Switch(w.Clock.Switch(meter.WaitThread))
	select {
	case w.slots <- struct{}{}:
		w.working = true
	case <-ctx.Done():
	}
	return ctx.Err()
}
