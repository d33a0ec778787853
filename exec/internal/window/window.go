// Package window computes window functions.
//
// The input's tiles are kept as they came. The columns that the calls read are
// placed by counting, so that each partition is contiguous and in the order of the
// input; it is sorted only if that is not the window's order already. The results
// then join the tiles, so the output is in the order of the input, even if it spills.
package window

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/order"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const who = "a window function"

// sink is the operator. A stored row is the input's columns, then the node's other expressions.
type sink struct {
	node    *plan.Window
	env     *pipe.Env
	inputs  int
	exprs   []plan.Expr
	workers []*collector
	store   *store
	// restorer puts spilled rows back in the order of the input.
	restorer pipe.Sink

	// These say where the node's expressions are stored.
	partitionBy, orderBy []int
	operands             map[plan.Expr]int // of the calls, but for constants

	// These are set once some partition has needed it.
	reversed, sorted atomic.Bool
}

// collector is one worker's part of the input.
type collector struct {
	program *eval.Program
	place   order.Place
}

// New returns the operator for a Window.
func New(node *plan.Window, env *pipe.Env) pipe.Sink {
	s := newSink(node, env)
	s.store = s.newStore(spill.FirstCut(env), false, len(s.partitionBy) > 0)
	return s
}

func newSink(node *plan.Window, env *pipe.Env) *sink {
	s := &sink{
		node: node, env: env, exprs: plan.Exprs(node.Input.Columns()),
		workers: make([]*collector, env.Threads), operands: map[plan.Expr]int{},
	}
	s.inputs = len(s.exprs)
	for _, key := range node.PartitionBy {
		s.partitionBy = append(s.partitionBy, s.column(key))
	}
	for _, key := range node.OrderBy {
		s.orderBy = append(s.orderBy, s.column(key.Expr))
	}
	for _, call := range node.Calls {
		for _, e := range append([]plan.Expr{call.Filter, call.Frame.Start.Value, call.Frame.End.Value}, call.Args...) {
			if _, constant := e.(*plan.Const); e != nil && !constant {
				s.operands[e] = s.column(e)
			}
		}
	}
	return s
}

// column returns where an expression is stored, adding it if need be.
func (s *sink) column(e plan.Expr) int {
	at := slices.IndexFunc(s.exprs, func(stored plan.Expr) bool { return plan.Equal(stored, e) })
	if at < 0 {
		at, s.exprs = len(s.exprs), append(s.exprs, e)
	}
	return at
}

// Consume implements pipe.Sink.
func (s *sink) Consume(ctx context.Context, w *pipe.Worker, b *vec.Batch) error {
	if s.workers[w.ID] == nil {
		s.workers[w.ID] = &collector{program: eval.New(s.exprs, s.node.Input.Columns()).Without(s.env.Off)}
	}
	c := s.workers[w.ID]
	b, err := c.program.Run(b)
	if err != nil || b.Rows() == 0 {
		return err
	}
	return s.store.add(ctx, b, c.place.Take(w, b.Rows()))
}

// Finish implements pipe.Sink.
func (s *sink) Finish(context.Context) (pipe.Source, error) {
	return s.env.Finally(pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		s.workers = nil
		result, err := s.store.finish(ctx)
		if err == nil && result == nil {
			result, err = s.finishSpilled(ctx)
		}
		if err != nil {
			return err
		}
		s.env.Meter.SetStrategy(s.strategy())
		return pipe.Forward(ctx, result, offer)
	}), s.Close), nil
}

func (s *sink) strategy() string {
	switch {
	case s.restorer != nil:
		return "sorted, spilled"
	case s.sorted.Load():
		return "sorted"
	case s.reversed.Load():
		return "no sort, reversed"
	default:
		return "no sort"
	}
}

// Close implements pipe.Sink.
func (s *sink) Close() {
	if s.restorer != nil {
		s.restorer.Close()
	}
	s.store.close()
}
