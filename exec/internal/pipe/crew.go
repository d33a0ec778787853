package pipe

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/internal/vec"
)

// lookahead is how many partitions may wait for a worker. Remote chunks are fetched while they do.
const lookahead = 64

// Crew runs the pipelines of one query.
type Crew struct {
	// Slots are the engine's threads: a worker holds one while it computes.
	Slots chan struct{}
	Meter *meter.Query
}

// Worker is a goroutine that runs partitions.
type Worker struct {
	ID int // below Env.Threads
	// Partition is the number of the one that is running. Each worker's ascend.
	Partition int
	Clock     *meter.Clock

	slots   chan struct{}
	working bool
}

// Consume takes a pipeline's batches, from several workers at once.
type Consume func(ctx context.Context, w *Worker, b *vec.Batch) error

type assignment struct {
	Partition
	number int
}

// Drain runs all of a source's partitions into consume, and returns when every worker has stopped.
func (c *Crew) Drain(ctx context.Context, source Source, consume Consume) error {
	group, groupCtx := errgroup.WithContext(ctx)
	queue := make(chan assignment, lookahead)
	group.Go(func() (err error) {
		defer close(queue)
		defer fault.Contain(&err)
		number := 0
		for partition, err := range source(groupCtx) {
			if err != nil {
				return err
			}
			if id := number; id < cap(c.Slots) {
				group.Go(func() error { return c.work(groupCtx, id, queue, consume) })
			}
			select {
			case queue <- assignment{partition, number}:
				number++
			case <-groupCtx.Done():
				partition.finish()
				return groupCtx.Err()
			}
		}
		return nil
	})
	err := group.Wait()
	for abandoned := range queue {
		abandoned.finish()
	}
	return err
}

func (c *Crew) work(ctx context.Context, id int, queue <-chan assignment, consume Consume) error {
	w := &Worker{ID: id, Clock: new(meter.Clock), slots: c.Slots}
	defer c.Meter.Retire(w.Clock)
	var labelled *meter.Operator
	for next := range queue {
		if next.operator != labelled {
			labelled = next.operator
			c.Meter.Label(labelled)
		}
		if err := c.run(ctx, w, next, consume); err != nil {
			return err
		}
	}
	return nil
}

func (c *Crew) run(ctx context.Context, w *Worker, next assignment, consume Consume) (err error) {
	defer next.finish()
	var chunks string
	if next.Chunks != nil {
		chunks = next.Chunks()
	}
	w.Partition = next.number
	record, err := c.Meter.Begin(next.operator, w.ID, chunks, w.Clock)
	if err != nil {
		return err
	}
	defer func() {
		w.rest()
		err = cmp.Or(err, record.End())
	}()
	defer fault.Contain(&err)
	if err := w.resume(ctx); err != nil {
		return err
	}
	return next.Run(ctx, w, func(b *vec.Batch) error { return consume(ctx, w, b) })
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
