package join

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// joinSpilled divides the left as the right was, and joins each pair of parts alone.
func (o *Operator) joinSpilled(ctx context.Context, leftSource pipe.Source, rows *collector, offer func(pipe.Partition) bool) error {
	if o.Env.Meter.SetStrategy("hash, spilled"); len(o.Node.Keys) == 0 {
		o.Env.Meter.SetStrategy("nested loop, spilled")
	}
	lefts, rights := o.newParts(rows.cut), rows.overflow
	leftKeys, _ := o.keyExprs()
	writers := make([]pipe.Push, o.Env.Threads)
	err := o.Env.Drain(ctx, leftSource, func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if writers[w.ID] == nil {
			writers[w.ID] = newWriter(lefts, leftKeys, o.Node.Left.Columns())
		}
		return writers[w.ID](b)
	})
	for number := 0; number < rights.Count() && err == nil; number++ {
		left, right := lefts.At(number), rights.At(number)
		if right.Mixed || right.Rows() == 0 {
			err = o.buildAndProbe(ctx, rowsOf(left), rowsOf(right), o.newCollector(rights.Deeper()), offer)
		} else {
			err = o.joinInRounds(ctx, left, right, offer)
		}
		if err == nil {
			left.Close()
			right.Close()
		}
	}
	return err
}

func (o *Operator) newParts(cut spill.Cut) *spill.Parts {
	parts := spill.NewParts(o.Env, cut)
	o.Defer(parts.Close)
	return parts
}

func rowsOf(part *spill.Part) pipe.Source {
	return pipe.Parts(int(min(part.Rows(), 1)), func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error { return part.Gather(push) })
}

// newWriter returns what divides one worker's tiles among some parts.
func newWriter(to *spill.Parts, keyExprs []plan.Expr, input []*plan.Column) pipe.Push {
	program := eval.New(keyExprs, input)
	var rows, keys vec.Flattener
	var splitter spill.Splitter
	return func(b *vec.Batch) error {
		if b = rows.Flatten(b); b.Cells() == 0 {
			return nil
		}
		values, err := program.Run(b)
		if err != nil {
			return err
		}
		return splitter.Write(to, b, keys.Flatten(values).Cols)
	}
}
