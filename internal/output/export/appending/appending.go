// Package appending adds a result to the end of one dimension of a Zarr store.
//
// It checks that the result fits the store, and has gridding cut it as the store's chunks are
// cut. Package storage encodes those, and package staging makes them visible all at once.
package appending

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/output/staging"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/storage"
)

// Appender is a gridding.Sink that lengthens a store.
type Appender struct {
	ctx      context.Context
	state    *statement.State
	env      gridding.Env
	revision *staging.Revision
	store    *storage.GrowingStore
	along    *grid.Dim

	grid    *gridding.Grid
	empty   bool     // the result has no new positions
	targets []target // by the grid's variables
	lanes   []storage.GrowingWorkspace
}

// target is the store's variable that one of the result's is written to, or else compared with.
type target struct {
	*grid.Variable
	array *storage.GrowingArray
	grows bool
}

// Open reads the store that a revision has locked, and finds a dimension of it. The caller closes the appender.
func Open(ctx context.Context, state *statement.State, revision *staging.Revision, dim string) (*Appender, error) {
	store, err := storage.OpenToGrow(ctx, revision.Root, revision.Group, revision)
	if err != nil {
		return nil, err
	}
	a := &Appender{ctx: ctx, state: state, revision: revision, store: store}
	if a.along, err = dimensionOf(store, dim); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func dimensionOf(store *storage.GrowingStore, name string) (*grid.Dim, error) {
	var dims []*grid.Dim
	var names []string
	for _, v := range store.Dataset.Variables {
		if len(v.Dims) == 1 && v.Dims[0].Column == v {
			dims, names = append(dims, v.Dims[0]), append(names, v.Dims[0].Name)
		}
	}
	found := catalog.Match(name, names)
	if len(found) == 0 {
		return nil, fault.New(fault.ErrQuery, "the store has no dimension %q to append along%s", name, suggest.HintOrList(name, "dimensions", names))
	}
	dim := dims[found[0]]
	if odd := store.Mismatched(dim); odd != "" {
		return nil, fault.New(fault.ErrCorrupt, "cannot append along %s: it has %d positions, which the store's array %s does not have just once", dim.Name, dim.Len, odd)
	}
	return dim, nil
}

// Close lets go of the store's files.
func (a *Appender) Close() { a.store.Dataset.Release() }

// Sink returns the appender, ready for a result.
func (a *Appender) Sink(env gridding.Env) gridding.Sink {
	a.env, a.lanes = env, make([]storage.GrowingWorkspace, env.Threads)
	return a
}

// Begin implements gridding.Sink.
func (a *Appender) Begin(g *gridding.Grid) error {
	a.grid, a.targets = g, make([]target, len(g.Variables))
	along := slices.IndexFunc(g.Dims, func(dim gridding.Dim) bool { return dim.Name == a.along.Name })
	if along < 0 {
		return fault.New(fault.ErrQuery, "cannot append along %s: it is not a dimension of the result; select it, or name it with --dims (DIMS in COPY)", a.along.Name)
	}
	if a.empty = g.Dims[along].Len == 0; a.empty {
		return nil
	}
	if err := a.pair(); err != nil {
		return err
	}
	for i, t := range a.targets {
		if !t.grows {
			continue
		}
		v, d := g.Variables[i], slices.Index(t.Dims, a.along)
		if err := a.store.Lengthen(t.array, d, v.Shape[d]); err != nil {
			return err
		}
		v.Chunk, v.Skip = t.array.Chunk(), make([]int, len(v.Shape))
		v.Skip[d] = a.along.Len % v.Chunk[d]
		for d, length := range v.Shape { // a day that is added to chunks of years needs no room for the years
			if v.Skip[d]+length <= v.Chunk[d] {
				v.Chunk[d], v.Skip[d] = max(1, length), 0
			}
		}
	}
	return nil
}

// Put implements gridding.Sink.
func (a *Appender) Put(worker int, c gridding.Chunk) error {
	t := a.targets[c.Variable]
	switch {
	case t.Variable == nil:
		return nil
	case !t.grows:
		return a.compareChunk(t, c)
	case c.Values == nil:
		c.Values = new(vec.Vector)
		c.Values.Fill(types.NullOf(t.Type), gridding.Cells(c.Shape))
	}
	if err := a.env.Memory.Reserve(t.array.WriteBytes(), "a chunk of the store's "+t.Name); err != nil {
		return err
	}
	defer a.env.Memory.Release(t.array.WriteBytes())
	return t.array.Write(a.ctx, &a.lanes[worker], c.Corner, c.Shape, c.Values)
}

// Finish implements gridding.Sink.
func (a *Appender) Finish() error {
	if a.empty {
		return nil
	}
	documents, err := a.store.Finish(a.ctx)
	if err != nil {
		return err
	}
	return a.revision.Commit(a.ctx, documents)
}
