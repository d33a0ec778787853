package group

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// orderedGroups is the most groups that come out in order of first appearance, if
// none spills. More are merged by partition, in parallel, and come out by partition.
const orderedGroups = 128 << 10

// grouping is the workers' hash tables for one set of keys, and the merging of them.
type grouping struct {
	env      *pipe.Env
	keyTypes []types.Type
	calls    []*plan.AggCall
	tables   *perWorker[table]
	mergers  *perWorker[table] // for the partitions of the result
	spilled  *spill.Parts
	ordered  int // groups, at most

	share       int64 // of memory, for one table
	groupBytes  int64 // apart from the key
	bounded     bool
	stateCounts []int // by call
}

func newGrouping(env *pipe.Env, keyTypes []types.Type, calls []*plan.AggCall, share int64) *grouping {
	g := &grouping{
		env: env, keyTypes: keyTypes, calls: calls, ordered: orderedGroups,
		share: share, groupBytes: 8 + bytesPerGroup(calls), bounded: allBounded(calls),
	}
	for _, a := range newAccumulators(calls, 0) {
		g.stateCounts = append(g.stateCounts, len(a.StateTypes()))
	}
	g.spilled = spill.NewParts(env, spill.FirstCut(env))
	g.tables = newPerWorker(env, func() *table { return g.newTable(g.spilled) })
	g.mergers = newPerWorker(env, func() *table { return g.newTable(nil) })
	return g
}

// emit takes some groups of a table that has all of their rows.
type emit func(w *pipe.Worker, t *table, groups []int32, push pipe.Push) error

func (e emit) to(w *pipe.Worker, push pipe.Push) func(*table, []int32) error {
	return func(t *table, groups []int32) error { return e(w, t, groups, push) }
}

// finish returns a source that passes every group to emit, once.
func (g *grouping) finish(ctx context.Context, emit emit) (pipe.Source, error) {
	tables := g.tables.existing()
	if len(tables) == 0 {
		return pipe.Parts(0, nil), nil
	}
	few := !slices.ContainsFunc(tables, func(t *table) bool { return t.len() > g.ordered })
	if few && len(g.spilled.Written()) == 0 {
		tables[0].share *= int64(g.env.Threads)
		for _, other := range tables[1:] {
			absorb := cancellable(ctx, tables[0].absorb)
			if err := g.env.Await(func() error { return other.packer().send(span(nil, 0, other.len()), absorb) }); err != nil {
				return nil, err
			}
			other.free()
		}
		tables = tables[:1]
	}
	switch {
	case len(g.spilled.Written()) > 0:
		return g.fromFiles(tables, emit)
	case len(tables) == 1:
		return g.fromTable(tables[0], emit), nil
	default:
		return g.fromTables(tables, emit), nil
	}
}

func cancellable(ctx context.Context, push pipe.Push) pipe.Push {
	return func(b *vec.Batch) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return push(b)
	}
}

// fromTable offers the groups of the only table, in order of first appearance if they are few.
func (g *grouping) fromTable(t *table, emit emit) pipe.Source {
	var order []int32
	if t.len() <= g.ordered && !slices.IsSorted(t.first) {
		order = span(nil, 0, t.len())
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(t.first[a], t.first[b]) })
	}
	each := g.env.BatchCells
	if !g.bounded { // finishing is real work, to be shared out
		each = min(each, t.len()/(4*g.env.Threads)+1)
	}
	return pipe.Parts((t.len()+each-1)/each, func(_ context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		lo, hi := part*each, min((part+1)*each, t.len())
		if order != nil {
			return emit(w, t, order[lo:hi], push)
		}
		return emit(w, t, span(nil, lo, hi), push)
	})
}

// fromTables offers partitions that each merge their own groups from all tables.
func (g *grouping) fromTables(tables []*table, emit emit) pipe.Source {
	cut := g.spilled.Cut
	sorted := make([]func() [][]int32, len(tables))
	for i, t := range tables {
		sorted[i] = sync.OnceValue(func() [][]int32 {
			lists, packer := make([][]int32, cut.Count()), t.packer()
			for lo := 0; lo < t.len(); lo += parcelRows {
				cut.Sort(lists, lo, packer.hashes(lo, min(lo+parcelRows, t.len())))
			}
			return lists
		})
	}
	return pipe.Parts(cut.Count(), func(ctx context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		parcels := func(absorb pipe.Push) error {
			for turn := range tables {
				i := (part + turn) % len(tables) // workers start at different tables, and sort them at once
				if err := tables[i].packer().send(sorted[i]()[part], absorb); err != nil {
					return err
				}
			}
			return nil
		}
		return g.mergers.of(w.ID).merge(ctx, cut.Deeper(), parcels, emit.to(w, push))
	})
}

// fromFiles spills what is left, and offers a partition for each file.
func (g *grouping) fromFiles(tables []*table, emit emit) (pipe.Source, error) {
	for _, t := range tables {
		if err := g.env.Await(t.spill); err != nil {
			return nil, err
		}
		t.free()
	}
	files := g.spilled.Written()
	return pipe.Parts(len(files), func(ctx context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		defer files[part].Close()
		return g.mergers.of(w.ID).merge(ctx, g.spilled.Deeper(), files[part].Each, emit.to(w, push))
	}), nil
}

// merge combines one partition's parcels in an empty table and visits its groups,
// cutting the partition further if it does not fit.
func (t *table) merge(ctx context.Context, cut spill.Cut, parcels func(pipe.Push) error, visit func(*table, []int32) error) error {
	rest := spill.NewParts(t.env, cut)
	t.overflow = rest
	defer t.env.Then(rest.Close)
	defer t.env.Then(t.empty)
	if err := t.env.Await(func() error { return parcels(cancellable(ctx, t.absorb)) }); err != nil {
		return err
	}
	if len(rest.Written()) > 0 {
		if err := t.spill(); err != nil {
			return err
		}
	}
	for lo := 0; lo < t.len(); lo += t.env.BatchCells {
		t.ids = span(t.ids, lo, min(lo+t.env.BatchCells, t.len()))
		if err := visit(t, t.ids); err != nil {
			return err
		}
	}
	for _, file := range rest.Written() {
		if err := t.merge(ctx, cut.Deeper(), file.Each, visit); err != nil {
			return err
		}
		file.Close()
	}
	return nil
}

func (g *grouping) close() {
	g.spilled.Close()
	for _, t := range append(g.tables.existing(), g.mergers.existing()...) {
		t.free()
	}
}
