package pipe

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Region is a partition's place among the blocks of a grid; see plan.Blocks.
type Region struct {
	Number int
	Box    grid.Box
}

// Tile is a batch's place in its grid. The batch has the box's shape, whichever of its cells are rows.
// It is valid for as long as the batch is.
type Tile struct {
	Box grid.Box
	// Carried is, in a sweep, what each operator keeps for the next tile of the same lanes.
	// Those tiles come in order and one at a time, but not to one worker.
	Carried map[*Env]any
}

// InBlocks passes a source through one operator if its partitions are blocks, and otherwise through
// another. A plan can only expect blocks: a join that spills, or that repeats rows, gives none.
func InBlocks(source Source, blocks, otherwise func(Source) Source) Source {
	return Either(source, func(p Partition) bool { return p.Region != nil }, blocks, otherwise)
}

// Either passes a source through one of two operators, by a test of its first partition.
func Either(source Source, test func(Partition) bool, yes, no func(Source) Source) Source {
	return Generate(func(ctx context.Context, offer func(Partition) bool) error {
		sourceCtx, cancel := context.WithCancel(ctx) // ctx ends with the pipeline
		next, stop := iter.Pull2(source(sourceCtx))
		defer stop()
		first, err, more := next()
		if err != nil {
			cancel()
			return err
		}
		chosen, taken := no, !more
		if more && test(first) {
			chosen = yes
		}
		resumed := Generate(func(readerCtx context.Context, offer func(Partition) bool) error {
			context.AfterFunc(readerCtx, cancel) // the source may be waiting for partitions that will never run
			for p := first; more && err == nil; p, err, more = next() {
				if taken = true; !offer(p) {
					break
				}
			}
			return err
		})
		defer func() {
			if !taken {
				first.finish()
			}
		}()
		return Forward(ctx, chosen(resumed), offer)
	})
}

// Cells marks a source's partitions as giving each cell of a grid at most once, or as not.
func Cells(source Source, once bool) Source {
	return Wrap(source, func(p Partition) Partition {
		p.Cells = once
		return p
	})
}

// Inline returns a copy of e whose pipelines run on the calling worker, and whose memory is an account of its own.
func (e *Env) Inline(w *Worker) *Env {
	inline := *e
	inline.Crew, inline.Memory = &Crew{inline: w}, e.Memory.Child()
	return &inline
}

// drainInline runs each partition on the one worker.
func (c *Crew) drainInline(ctx context.Context, source Source, consume Consume) error {
	for p, err := range source(ctx) {
		if err == nil {
			err = p.Run(ctx, c.inline, func(b *vec.Batch) error { return consume(ctx, c.inline, b) })
			p.finish()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Hold makes a reservation at least so large, or fails in a name.
func (e *Env) Hold(held *int64, bytes int64, who string) error {
	if bytes <= *held {
		return nil
	}
	err := e.Memory.Reserve(bytes-*held, who)
	if err == nil {
		*held = bytes
	}
	return err
}
