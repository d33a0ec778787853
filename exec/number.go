package exec

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// numberer is row_number() OVER (). It holds nothing: partitions take turns, as under a LIMIT.
type numberer struct {
	sequence pipe.Sequence

	// Only the partition whose turn it is touches these.
	count   int64
	numbers vec.Vector
	mask    vec.Expander
}

func numberRows(n *plan.Window, env *pipe.Env, input pipe.Source) pipe.Source {
	env.Meter.SetStrategy("streamed")
	counter := new(numberer)
	return pipe.Wrap(input, func(p pipe.Partition) pipe.Partition {
		p, place := counter.sequence.Add(p)
		run := p.Run
		p.Run = func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
			inTurn := false
			return run(ctx, w, func(b *vec.Batch) error {
				if !inTurn {
					if err := w.Wait(ctx, meter.WaitWorker, func() error { return counter.sequence.Await(ctx, place) }); err != nil {
						return err
					}
					inTurn = true
				}
				defer w.Clock.Enter(w.Clock.Enter(&env.Meter.Lanes[w.ID].Time))
				numbers := slices.Repeat([]*vec.Vector{counter.next(b)}, len(n.Calls))
				return push(&vec.Batch{Shape: b.Shape, Mask: b.Mask, Cols: slices.Concat(b.Cols, numbers)})
			})
		}
		return p
	})
}

func (n *numberer) next(b *vec.Batch) *vec.Vector {
	n.numbers.Reset(types.Of(types.Int64), b.Cells())
	n.numbers.Dims = b.Shape.All()
	var isRow []uint8
	if b.Mask != nil {
		isRow = n.mask.Over(b.Mask, b.Shape, b.Shape.All()).Bytes()
	}
	numbers := vec.Values[int64](&n.numbers)
	for cell := range numbers {
		if isRow == nil || isRow[cell] != 0 {
			n.count++
		}
		numbers[cell] = n.count
	}
	return &n.numbers
}
