// Package group is the operator for GROUP BY and DISTINCT.
//
// It works out a tile's groups over only the dimensions that the keys vary along:
// by arithmetic if the plan has dense axes, or else in a hash table. Each call is
// then updated a run of cells at a time. Workers keep their own states, which
// meet in the partitions of the result.
package group

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// operatorName is for errors about memory.
const operatorName = "the aggregate"

// New returns the operator for a node. Its batches have the columns of node.Input.
func New(node *plan.Aggregate, env *pipe.Env) pipe.Sink {
	if d := newDense(node, env); d != nil {
		env.Meter.SetStrategy("dense")
		return &operator{Sink: d, env: env}
	}
	if len(node.Keys) == 0 {
		env.Meter.SetStrategy("ungrouped")
	} else {
		env.Meter.SetStrategy("hash")
	}
	return &operator{Sink: newHashed(node, env), env: env}
}

// operator closes a sink as soon as its result has been read, for the rest of the query to use its memory.
type operator struct {
	pipe.Sink
	env    *pipe.Env
	closed sync.Once
}

// Finish implements pipe.Sink.
func (o *operator) Finish(ctx context.Context) (pipe.Source, error) {
	result, err := o.Sink.Finish(ctx)
	if err != nil {
		return nil, err
	}
	return o.env.Finally(result, o.Close), nil
}

// Close implements pipe.Sink.
func (o *operator) Close() {
	o.closed.Do(func() {
		o.Sink.Close()
		o.env.Memory.ReleaseAll()
	})
}

// accumulators has one for each call.
type accumulators []aggregate.Accumulator

func newAccumulators(calls []*plan.AggCall, groups int) accumulators {
	all := aggregate.NewAll(calls)
	for _, a := range all {
		a.Grow(groups)
	}
	return all
}

// bytesPerGroup returns the size of the states of a group that has no rows.
func bytesPerGroup(calls []*plan.AggCall) int64 { return newAccumulators(calls, 1).bytes() }

func (all accumulators) bytes() (total int64) {
	for _, a := range all {
		total += a.Bytes()
	}
	return total
}

func (all accumulators) finish(results []*vec.Vector, groups []int32) error {
	for c, a := range all {
		if err := a.Finish(results[c], groups); err != nil {
			return err
		}
	}
	return nil
}

func allBounded(calls []*plan.AggCall) bool {
	return !slices.ContainsFunc(calls, func(call *plan.AggCall) bool { return !aggregate.Bounded(call) })
}

// shuttle carries states between accumulators of the same calls.
type shuttle struct {
	cols   []*vec.Vector // of all calls
	byCall [][]*vec.Vector
}

func newShuttle(all accumulators) *shuttle {
	s := new(shuttle)
	for _, a := range all {
		states := vec.Vectors(len(a.StateTypes()))
		s.cols, s.byCall = append(s.cols, states...), append(s.byCall, states)
	}
	return s
}

func (s *shuttle) load(from accumulators, groups []int32) {
	for c, a := range from {
		a.Export(s.byCall[c], groups)
	}
}

// span returns the numbers from lo up to hi, in buffer if it is large enough.
func span(buffer []int32, lo, hi int) []int32 {
	buffer = vec.Resize(buffer, hi-lo)
	for i := range buffer {
		buffer[i] = int32(lo + i)
	}
	return buffer
}

// perWorker makes a value for each worker when it is first needed.
type perWorker[T any] struct {
	values []*T
	create func() *T
}

func newPerWorker[T any](env *pipe.Env, create func() *T) *perWorker[T] {
	return &perWorker[T]{make([]*T, env.Threads), create}
}

func (p *perWorker[T]) of(id int) *T {
	if p.values[id] == nil {
		p.values[id] = p.create()
	}
	return p.values[id]
}

// existing returns the values that have been made.
func (p *perWorker[T]) existing() []*T {
	return slices.DeleteFunc(slices.Clone(p.values), func(value *T) bool { return value == nil })
}
