package scan

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// inTurns holds partitions back if a chunk for each thread would not fit, so that a scan is slower instead of refused.
func (o *Operator) inTurns(ctx context.Context, offer func(pipe.Partition) bool) func(pipe.Partition) bool {
	bytes := 1.0
	for _, v := range o.Node.Variables() {
		if !v.Seekable {
			bytes += plan.BlockCells(v.Chunks) * float64(v.Type.Layout().Width())
		}
	}
	most := max(1, float64(o.Env.Memory.Total())*float64(budget.OpenChunks)/bytes)
	if most >= float64(o.Env.Threads) {
		return offer
	}
	turns := make(chan struct{}, int(most))
	return func(p pipe.Partition) bool {
		select {
		case turns <- struct{}{}:
			p = p.Then(func() { <-turns })
		case <-ctx.Done(): // the offer then fails, and ends the partition
		}
		return offer(p)
	}
}
