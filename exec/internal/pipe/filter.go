package pipe

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/types"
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

// Mask is Filter for tiles that must all go on in their shape, even those in which no cell is a row.
func Mask(input Source, env *Env, where plan.Expr, columns []*plan.Column) Source {
	return Stream(input, env, func() Stage {
		cond, nowhere := eval.NewCondition(where, columns).Without(env.Off), vec.Constant(types.BoolValue(false))
		var sieve vec.Sieve
		return func(_ context.Context, _ *Worker, b *vec.Batch, push Push) error {
			holds, err := cond.Run(b)
			if err != nil {
				return err
			}
			if masked := sieve.Mask(b, holds.Cols[0]); masked != nil {
				return push(masked)
			}
			return push(&vec.Batch{Shape: b.Shape, Cols: b.Cols, Mask: nowhere})
		}
	})
}
