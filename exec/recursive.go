package exec

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// recursion runs a recursive CTE. Operators run once, so those of the step are made
// again for each round, in a query of its own. They all count on the same meters.
type recursion struct {
	*plan.Recursive
	parent *query
	env    *pipe.Env
	envs   map[plan.Node]*pipe.Env
	// changing holds the shared plans that read the working table. The others outlast the rounds.
	changing map[*plan.Shared]bool

	round      *query
	last, next *kept // the working table, and the one being made

	mu   sync.Mutex
	seen *keys.Table // nil for UNION ALL
	held int64
}

func (q *query) recursive(n *plan.Recursive, env *pipe.Env) pipe.Source {
	r := &recursion{Recursive: n, parent: q, env: env, envs: map[plan.Node]*pipe.Env{}, changing: map[*plan.Shared]bool{}}
	if q.loop != nil {
		r.envs = q.loop.envs
	}
	for _, shared := range plan.SharedIn(n.Step) {
		for below := range plan.Walk(shared.Plan) {
			if working, ok := below.(*plan.Working); ok && working.Of == n {
				r.changing[shared] = true
			}
		}
	}
	if n.Distinct {
		r.seen = keys.NewTable(plan.TypesOf(n.Out))
	}
	r.last, r.next = newKept(env), newKept(env)
	anchor := q.compile(n.Anchor, env.Meter.Depth+1)
	step := r.newRound() // now, so that its operators take their places in the profile
	q.loops = append(q.loops, r)
	q.onClose(func() {
		r.last.close()
		r.next.close()
	})
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		for source, first := anchor, true; ; source, first = step, false {
			if err := r.next.fill(ctx, r.unseen(source)); err != nil || r.next.parts == nil {
				return err
			}
			if !first {
				r.round.close()
				step = r.newRound()
			}
			r.last.close()
			r.last, r.next = r.next, newKept(env)
			// A LIMIT above ends a recursion that has no end of its own.
			if err := pipe.Complete(ctx, r.last.rows(), offer); err != nil {
				return err
			}
		}
	})
}

func (r *recursion) newRound() pipe.Source {
	q := r.parent
	r.round = &query{ctx: q.ctx, state: q.state, crew: q.crew, batchCells: q.batchCells, scans: map[*plan.Scan]*scan.Operator{}, shared: map[*plan.Shared]*shared{}, loop: r}
	return r.round.compile(r.Step, r.env.Meter.Depth+1)
}

// working returns the rows that a recursion around q has last added.
func (q *query) working(n *plan.Working) pipe.Source {
	r := q.loop
	if r.Recursive != n.Of {
		return r.parent.working(n)
	}
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		return pipe.Forward(ctx, r.last.rows(), offer)
	})
}

// unseen drops, for a UNION, the rows that have come before.
func (r *recursion) unseen(source pipe.Source) pipe.Source {
	if r.seen == nil {
		return source
	}
	return pipe.Stream(source, r.env, func() pipe.Stage {
		var flat, fresh vec.Flattener
		var numbers []int32
		return func(_ context.Context, _ *pipe.Worker, b *vec.Batch, push pipe.Push) error {
			b = flat.Flatten(b)
			numbers = vec.Resize(numbers, b.Cells())
			rows, err := r.admit(b, numbers)
			if err != nil || len(rows) == 0 {
				return err
			}
			return push(fresh.Take(b, rows))
		}
	})
}

// admit adds rows to those seen, and returns the new ones in the memory of numbers.
func (r *recursion) admit(b *vec.Batch, numbers []int32) (rows []int32, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	next := int32(r.seen.Len())
	r.seen.Insert(b.Cols, len(numbers), numbers)
	rows = numbers[:0]
	for row, number := range numbers {
		if number == next {
			rows, next = append(rows, int32(row)), next+1
		}
	}
	if more := r.seen.Bytes() - r.held; more > 0 {
		r.held += more
		err = r.env.Memory.Reserve(more, "a recursive UNION, unlike UNION ALL,")
	}
	return rows, err
}
