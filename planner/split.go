package planner

import (
	"context"

	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/split"
)

// Split cuts a plan, which it takes apart, into tasks: at most n for each large scan, and those that merge them.
func Split(ctx context.Context, state *statement.State, root plan.Node, n int) (*split.Cut, error) {
	return split.New(ctx, state, root, n)
}
