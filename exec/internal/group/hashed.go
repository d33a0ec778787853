package group

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// hashed is the aggregate for any keys, or none.
//
// A DISTINCT call has a grouping of its own, by the keys and its arguments, so
// that it spills as any other does. Its accumulator sees those rows at the end.
type hashed struct {
	node     *plan.Aggregate
	env      *pipe.Env
	groups   *grouping
	distinct []*grouping // by call; nil for the others
	workers  *perWorker[hashWorker]
}

type hashWorker struct {
	*input
	axisKeys axisKeys
	locator  locator
	groups   placement
	distinct []locator // by call
	cols     []*vec.Vector
}

func newHashed(node *plan.Aggregate, env *pipe.Env) *hashed {
	h := &hashed{node: node, env: env, distinct: make([]*grouping, len(node.Calls))}
	keyTypes, tables := make([]types.Type, len(node.Keys)), 1
	for i, key := range node.Keys {
		keyTypes[i] = key.Column.Type
	}
	for _, call := range node.Calls {
		if aggregate.Deduplicates(call) {
			tables++
		}
	}
	share := env.Memory.Share(budget.GroupTables) / int64(tables*env.Threads)
	if h.groups = newGrouping(env, keyTypes, node.Calls, share); node.IsDense() && node.Slots() <= math.MaxInt32 {
		h.groups.ordered = math.MaxInt // the result is a grid, which should stay in order
	}
	for c, call := range node.Calls {
		if aggregate.Deduplicates(call) {
			rowTypes := slices.Clone(keyTypes)
			for _, arg := range call.Args {
				rowTypes = append(rowTypes, arg.ResultType())
			}
			if h.distinct[c] = newGrouping(env, rowTypes, nil, share); aggregate.Ordered(call) {
				h.distinct[c].ordered = math.MaxInt
			}
		}
	}
	h.workers = newPerWorker(env, func() *hashWorker {
		return &hashWorker{input: newInput(node, env.Off), distinct: make([]locator, len(node.Calls))}
	})
	return h
}

// Consume implements pipe.Sink.
func (h *hashed) Consume(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	own, t := h.workers.of(w.ID), h.groups.tables.of(w.ID)
	if hasRows, err := own.read(w, b); !hasRows {
		return err
	}
	return h.env.Await(func() error { return h.add(own, t, w.ID) })
}

// add puts the tile that a worker has read into its tables.
func (h *hashed) add(own *hashWorker, t *table, worker int) error {
	if len(h.node.Dense) > 0 {
		own.keys = own.axisKeys.at(h.node, own.keys)
	}
	err := own.locator.locate(t, own.tile, own.keys, dimsOf(own.tile.Shape, own.keys...))
	if err != nil {
		return err
	}
	t.stamp(&own.order)
	own.groups.reset(own.tile.Shape)
	own.groups.add(own.locator.groups)
	for c, a := range t.states {
		if h.distinct[c] != nil {
			err = own.collect(c, h.distinct[c].tables.of(worker))
		} else {
			err = own.update(c, a, &own.groups)
		}
		if err != nil {
			return err
		}
	}
	return t.settle()
}

// collect adds the tile's keys and arguments to a DISTINCT call's table.
func (own *hashWorker) collect(c int, t *table) error {
	f := &own.feeds[c]
	if f.tile == nil {
		return nil
	}
	own.cols = append(append(own.cols[:0], own.keys...), f.args...)
	dims := dimsOf(f.tile.Shape, own.cols...)
	if f.ordered && f.tile.Mask != nil {
		dims |= dimsOf(f.tile.Shape, f.tile.Mask) // it decides which value comes first
	}
	if err := own.distinct[c].locate(t, f.tile, own.cols, dims); err != nil {
		return err
	}
	t.stamp(&own.order)
	return t.settle()
}

// Finish implements pipe.Sink.
func (h *hashed) Finish(ctx context.Context) (pipe.Source, error) {
	h.workers = nil
	if len(h.node.Keys) == 0 { // there is one group, with rows or without
		if err := h.groups.tables.of(0).number(nil, 1, []int32{0}); err != nil {
			return nil, err
		}
	}
	if h.node.Phase.GivesStates() {
		return h.states(ctx)
	}
	for c, rows := range h.distinct {
		if rows != nil {
			if err := h.accumulateDistinct(ctx, c); err != nil {
				return nil, err
			}
			rows.close()
		}
	}
	keyCount := len(h.node.Keys)
	results := newPerWorker(h.env, func() *vec.Batch { return vec.Table(0, vec.Vectors(keyCount+len(h.node.Calls))...) })
	return h.groups.finish(ctx, func(w *pipe.Worker, t *table, groups []int32, push pipe.Push) error {
		out := results.of(w.ID)
		out.Shape[0] = len(groups)
		t.keys.Gather(out.Cols[:keyCount], groups)
		if err := h.env.Await(func() error { return t.states.finish(out.Cols[keyCount:], groups) }); err != nil {
			return err
		}
		return push(out)
	})
}

// accumulateDistinct gives a call its distinct rows, on all workers.
func (h *hashed) accumulateDistinct(ctx context.Context, c int) error {
	keyCount := len(h.node.Keys)
	type buffers struct {
		cols []*vec.Vector
		rows aggregate.Rows
	}
	all := newPerWorker(h.env, func() *buffers {
		cols := vec.Vectors(len(h.distinct[c].keyTypes))
		return &buffers{cols, aggregate.Rows{Args: cols[keyCount:], Run: 1}}
	})
	source, err := h.distinct[c].finish(ctx, func(w *pipe.Worker, from *table, found []int32, _ pipe.Push) error {
		own, t := all.of(w.ID), h.groups.tables.of(w.ID)
		from.keys.Gather(own.cols, found)
		own.rows.Groups, own.rows.Positions = vec.Resize(own.rows.Groups, len(found)), vec.Resize(own.rows.Positions, len(found))
		for i, row := range found {
			own.rows.Positions[i] = from.first[row]
		}
		return h.env.Await(func() error {
			if err := t.number(own.cols[:keyCount], len(found), own.rows.Groups); err != nil {
				return err
			}
			t.states[c].Update(&own.rows)
			return t.settle()
		})
	})
	if err != nil {
		return err
	}
	return h.env.Crew.Drain(ctx, source, nil) // it pushes nothing
}

// Close implements pipe.Sink.
func (h *hashed) Close() {
	h.workers = nil
	h.groups.close()
	for _, rows := range h.distinct {
		if rows != nil {
			rows.close()
		}
	}
}
