// Package exec runs a plan: as pipelines of operators over tiles of Arrow
// buffers, on a crew of workers, to a stream of Arrow records.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package exec

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/along"
	"github.com/ravelsql/ravel/exec/internal/block"
	"github.com/ravelsql/ravel/exec/internal/group"
	"github.com/ravelsql/ravel/exec/internal/join"
	"github.com/ravelsql/ravel/exec/internal/order"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/exec/internal/window"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// query is the operators of one plan.
type query struct {
	ctx        context.Context
	state      *statement.State
	crew       *pipe.Crew
	batchCells int
	scans      map[*plan.Scan]*scan.Operator
	shared     map[*plan.Shared]*shared
	background sync.WaitGroup // the shared plans that are running
	stops      []func()       // those
	loops      []*recursion   // that it runs
	loop       *recursion     // that it is a round of, or nil

	mu       sync.Mutex
	cleanups []func()
}

func newQuery(ctx context.Context, root plan.Node, state *statement.State) *query {
	q := &query{
		ctx:        ctx,
		state:      state,
		crew:       &pipe.Crew{Slots: state.Slots, Meter: state.Meter},
		batchCells: state.Knobs.BatchCells,
		scans:      map[*plan.Scan]*scan.Operator{},
		shared:     map[*plan.Shared]*shared{},
	}
	if q.batchCells == 0 {
		var exprs []plan.Expr
		for n := range plan.Walk(root) {
			exprs = append(exprs, plan.Exprs(n.Columns())...)
			for _, e := range n.Expressions() {
				exprs = append(exprs, *e)
			}
		}
		q.batchCells = eval.BatchCells(exprs...)
	}
	return q
}

func (q *query) newEnv(name, detail string, depth int) *pipe.Env {
	threads := cap(q.state.Slots)
	env := &pipe.Env{
		State: q.state, Threads: threads, BatchCells: q.batchCells, Crew: q.crew,
		Memory: q.state.Memory.Child(),
		Meter:  &meter.Operator{Name: name, Detail: detail, Depth: depth, Lanes: make([]meter.Lane, threads)},
	}
	env.Meter.Memory = env.Memory
	q.state.Meter.Add(env.Meter)
	q.onClose(env.Memory.ReleaseAll)
	return env
}

// envOf returns a node's environment, which the rounds of a recursion share.
func (q *query) envOf(n plan.Node, depth int) *pipe.Env {
	if q.loop != nil && q.loop.envs[n] != nil {
		q.onClose(q.loop.envs[n].Memory.ReleaseAll)
		return q.loop.envs[n]
	}
	name, detail := plan.Describe(n)
	env := q.newEnv(name, detail, depth)
	if q.loop != nil {
		q.loop.envs[n] = env
	}
	return env
}

// compile makes the operators for a node and its inputs.
func (q *query) compile(n plan.Node, depth int) pipe.Source {
	env := q.envOf(n, depth)
	if recursive, ok := n.(*plan.Recursive); ok {
		return pipe.Measure(q.recursive(recursive, env), env)
	}
	var inputs []pipe.Source
	for _, input := range n.Inputs() {
		inputs = append(inputs, q.compile(*input, depth+1))
	}
	return pipe.Measure(q.operator(n, env, inputs), env)
}

func (q *query) operator(n plan.Node, env *pipe.Env, inputs []pipe.Source) pipe.Source {
	switch n := n.(type) {
	case *plan.Scan:
		q.scans[n] = scan.New(n, env)
		q.onClose(q.scans[n].Close)
		return q.scans[n].Source()
	case *plan.Filter:
		if input, ok := n.Input.(*plan.Scan); ok {
			q.scans[input].Residual = n.Cond
		}
		if n.KeepsTiles {
			tiles := func(input pipe.Source) pipe.Source { return pipe.Mask(input, env, n.Cond, n.Input.Columns()) }
			return pipe.InBlocks(inputs[0], tiles, func(rows pipe.Source) pipe.Source { return pipe.Filter(rows, env, n.Cond, n.Input.Columns()) })
		}
		return pipe.Filter(inputs[0], env, n.Cond, n.Input.Columns())
	case *plan.Project:
		return project(n, env, inputs[0])
	case *plan.Limit:
		return limit(n, inputs[0])
	case *plan.Values:
		return values(n, env)
	case *plan.Receive:
		return receive(n)
	case *plan.Working:
		return q.working(n)
	case *plan.Union:
		return union(inputs)
	case *plan.Reuse:
		return q.reuse(n.Shared, env)
	case *plan.Join:
		return (&join.Operator{Node: n, Env: env, Left: inputs[0], Right: inputs[1], Scans: q.scans, Defer: q.onClose}).Source()
	case *plan.OneRow:
		return q.drain(inputs[0], env, &oneRow{columns: n.Columns()})
	case *plan.Aggregate:
		return q.aggregate(n, env, inputs[0])
	case *plan.Sort:
		return q.drain(inputs[0], env, order.New(n, env))
	case *plan.Window:
		return q.window(n, env, inputs[0])
	case *plan.Blocks:
		return (&block.Operator{Node: n, Env: env, Input: inputs[0], Scan: q.scans[n.Grid.Scan], Defer: q.onClose}).Source()
	default:
		panic(fmt.Sprintf("no operator for %T", n))
	}
}

// drain runs all of an input into a sink, then gives the sink's result.
func (q *query) drain(input pipe.Source, env *pipe.Env, sink pipe.Sink) pipe.Source {
	q.onClose(sink.Close)
	return pipe.Block(input, env, sink)
}

func (q *query) aggregate(n *plan.Aggregate, env *pipe.Env, input pipe.Source) pipe.Source {
	whole := func(rows pipe.Source) pipe.Source {
		return pipe.Cells(q.drain(rows, env, group.New(n, env)), n.IsDense())
	}
	if n.Closing == plan.AtEnd {
		return whole(input)
	}
	return pipe.InBlocks(input, func(blocks pipe.Source) pipe.Source { return group.InBlocks(n, env, blocks) }, whole)
}

func (q *query) window(n *plan.Window, env *pipe.Env, input pipe.Source) pipe.Source {
	whole := func(rows pipe.Source) pipe.Source { return q.drain(rows, env, window.New(n, env)) }
	switch {
	case n.Numbers():
		return numberRows(n, env, input)
	case n.Along == nil:
		return whole(input)
	default:
		return pipe.InBlocks(input, func(tiles pipe.Source) pipe.Source { return along.Source(n, env, tiles) }, whole)
	}
}

func (q *query) onClose(cleanup func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.cleanups = append(q.cleanups, cleanup)
}

// close is called once the root's workers have stopped.
func (q *query) close() {
	for _, stop := range q.stops {
		stop()
	}
	q.background.Wait()
	for _, r := range q.loops {
		r.round.close()
	}
	for _, cleanup := range slices.Backward(q.cleanups) {
		q.state.Chores.Then(cleanup)
	}
}
