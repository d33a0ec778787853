package exec

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// receive makes a partition of each batch, which keeps the tasks' order for the operators that need it.
func receive(n *plan.Receive) pipe.Source {
	return pipe.Generate(func(_ context.Context, offer func(pipe.Partition) bool) error {
		for batch, err := range n.Rows {
			if err != nil {
				return err
			}
			if !offer(pipe.Partition{Run: func(_ context.Context, _ *pipe.Worker, push pipe.Push) error { return push(batch) }}) {
				break
			}
		}
		return nil
	})
}
