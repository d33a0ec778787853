package exec

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func project(n *plan.Project, env *pipe.Env, input pipe.Source) pipe.Source {
	exprs := make([]plan.Expr, len(n.Items))
	for i, item := range n.Items {
		exprs[i] = item.Expr
	}
	if slices.Equal(exprs, plan.Exprs(n.Input.Columns())) {
		return input
	}
	return pipe.Stream(input, env, func() pipe.Stage {
		program := eval.New(exprs, n.Input.Columns()).Without(env.Off)
		return func(_ context.Context, _ *pipe.Worker, b *vec.Batch, push pipe.Push) error {
			b, err := program.Run(b)
			if err != nil {
				return err
			}
			return push(b)
		}
	})
}

func union(branches []pipe.Source) pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		for i, branch := range branches {
			branches[i] = nil // a set may have thousands, whose buffers must not add up
			if err := pipe.Forward(ctx, branch, offer); err != nil {
				return err
			}
		}
		return nil
	})
}

func values(n *plan.Values, env *pipe.Env) pipe.Source {
	return pipe.Parts(1, func(_ context.Context, _ *pipe.Worker, _ int, push pipe.Push) error {
		for rows := range slices.Chunk(n.Rows, env.BatchCells) {
			b := vec.Table(len(rows))
			for c, column := range n.Out {
				b.Cols = append(b.Cols, vec.New(column.Type, len(rows)))
				for r, row := range rows {
					value, err := eval.Constant(row[c])
					if err != nil {
						return err
					}
					b.Cols[c].Set(r, value)
				}
			}
			if err := push(b); err != nil {
				return err
			}
		}
		return nil
	})
}
