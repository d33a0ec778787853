package exec

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Collect runs a plan whose rows are needed all at once, and returns its tiles in order.
// The Footprint of each stays charged to the statement's memory.
func Collect(ctx context.Context, root plan.Node, state *statement.State) ([]*vec.Batch, error) {
	type tile struct {
		*vec.Batch
		partition int
	}
	var mu sync.Mutex
	var tiles []tile
	q := newQuery(ctx, root, state)
	defer q.close()
	err := q.newEnv("Collect", "", 0).Drain(ctx, q.compile(root, 1), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if err := state.Memory.Reserve(b.Footprint(), "holding a query's rows"); err != nil {
			return err
		}
		kept := tile{b.Clone(), w.Partition}
		mu.Lock()
		defer mu.Unlock()
		tiles = append(tiles, kept)
		return nil
	})
	slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(a.partition, b.partition) })
	batches := make([]*vec.Batch, len(tiles))
	for i, t := range tiles {
		batches[i] = t.Batch
	}
	return batches, err
}
