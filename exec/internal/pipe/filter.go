package pipe

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Filter keeps the rows of a source, which has the columns, where a condition is true.
func Filter(input Source, env *Env, where plan.Expr, columns []*plan.Column) Source {
	return Stream(input, env, func() Stage {
		cond := eval.NewCondition(where, columns).Without(env.Off)
		var sieve vec.Sieve
		return func(_ context.Context, _ *Worker, b *vec.Batch, push Push) error {
			holds, err := cond.Run(b)
			if err != nil {
				return err
			}
			if b = sieve.Keep(b, holds.Cols[0]); b == nil {
				return nil
			}
			return push(b)
		}
	})
}
