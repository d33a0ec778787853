package pipe

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// Generate makes a source from a function that offers partitions. When offer
// returns false, the function must return without offering more.
func Generate(generate func(ctx context.Context, offer func(Partition) bool) error) Source {
	return func(ctx context.Context) iter.Seq2[Partition, error] {
		return func(yield func(Partition, error) bool) {
			wanted := true
			err := generate(ctx, func(p Partition) bool {
				if wanted {
					wanted = yield(p, nil)
				} else {
					p.finish()
				}
				return wanted
			})
			if err != nil && wanted {
				yield(Partition{}, err)
			}
		}
	}
}

// Forward offers all of a source's partitions. If offer refuses one, it returns
// context.Canceled, which Generate then drops.
func Forward(ctx context.Context, source Source, offer func(Partition) bool) error {
	for partition, err := range source(ctx) {
		if err != nil {
			return err
		}
		if !offer(partition) {
			return context.Canceled
		}
	}
	return nil
}

// Wrap returns a source with each partition changed.
func Wrap(source Source, change func(Partition) Partition) Source {
	return Generate(func(ctx context.Context, offer func(Partition) bool) error {
		return Forward(ctx, source, func(p Partition) bool { return offer(change(p)) })
	})
}

// Then returns p with another thing to do once it is done.
func (p Partition) Then(done func()) Partition {
	before := p
	p.Done = func() {
		before.finish()
		done()
	}
	return p
}

// Stage is one worker's instance of a streaming operator.
type Stage func(ctx context.Context, w *Worker, b *vec.Batch, push Push) error

// Stream passes a source's batches through an operator, with a stage for each worker.
func Stream(source Source, env *Env, newStage func() Stage) Source {
	stages := make([]Stage, env.Threads)
	return Wrap(source, func(p Partition) Partition {
		run := p.Run
		p.Run = func(ctx context.Context, w *Worker, push Push) error {
			if stages[w.ID] == nil {
				stages[w.ID] = newStage()
			}
			return run(ctx, w, func(b *vec.Batch) error {
				defer w.Clock.Enter(w.Clock.Enter(&env.Meter.Lanes[w.ID].Time))
				return stages[w.ID](ctx, w, b, push)
			})
		}
		return p
	})
}

// Drain runs an input of the operator into consume, which is charged to the operator.
func (e *Env) Drain(ctx context.Context, input Source, consume Consume) error {
	return e.Crew.Drain(ctx, Wrap(input, e.claim), func(ctx context.Context, w *Worker, b *vec.Batch) error {
		defer w.Clock.Enter(w.Clock.Enter(&e.Meter.Lanes[w.ID].Time))
		return consume(ctx, w, b)
	})
}

// Block drains an input into a sink, then offers the sink's result.
func Block(input Source, env *Env, sink Sink) Source {
	return Generate(func(ctx context.Context, offer func(Partition) bool) error {
		if err := env.Drain(ctx, input, sink.Consume); err != nil {
			return err
		}
		var result Source
		if err := env.Serially(func() (err error) { result, err = sink.Finish(ctx); return err }); err != nil {
			return err
		}
		return Forward(ctx, result, offer)
	})
}

// claim makes a partition the operator's, unless it is already that of one of its inputs.
func (e *Env) claim(p Partition) Partition {
	if p.operator == nil {
		p.operator = e.Meter
	}
	return p
}

// Measure counts the rows that an operator produces, charges it the time of its
// own partitions, and stops it at the next batch once the query is cancelled.
func Measure(source Source, env *Env) Source {
	return Wrap(source, func(p Partition) Partition {
		p = env.claim(p)
		run := p.Run
		p.Run = func(ctx context.Context, w *Worker, push Push) error {
			lane := &env.Meter.Lanes[w.ID]
			return run(ctx, w, func(b *vec.Batch) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				lane.Rows += int64(b.Rows())
				lane.Batches++
				return push(b)
			})
		}
		return p
	})
}
