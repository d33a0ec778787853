package join

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
)

// maxFetchCells bounds the box that one tile reads from a grid.
const maxFetchCells = 1 << 20

// fetcher joins one worker's tiles to a gridSide.
type fetcher struct {
	*gridSide
	*emitter
	keys    *eval.Program
	cursors []axisCursor
	reader  *scan.Reader

	box     grid.Box
	right   []vec.Vector
	rightAt []*vec.Vector
	sum     offsetSum
	flags   vec.Vector
}

// axisCursor is where one tile's cells fall on one axis of the grid.
type axisCursor struct {
	*axisMap
	finder *hashFinder
	values []*vec.Vector

	dims     vec.Dims    // of the tile, that ranks runs over
	wanted   grid.Ranges // the positions that occur
	ranks    []int32     // each cell's place among them, or -1
	missing  bool        // whether a rank is -1
	inOrder  bool        // whether ranks count 0, 1, 2, …
	distinct []int32
}

func (g *gridSide) newStage() pipe.Stage {
	leftKeys, _ := g.keyExprs()
	f := &fetcher{gridSide: g, emitter: g.newEmitter(), cursors: g.newCursors(), keys: eval.New(leftKeys, g.Node.Left.Columns()).Without(g.Env.Off)}
	f.box, f.right = make(grid.Box, len(g.axes)), make([]vec.Vector, len(g.scan.Node.Reads))
	f.rightAt = pointersTo(f.right)
	return f.fetch
}

func (g *gridSide) newCursors() (cursors []axisCursor) {
	for i := range g.axes {
		cursor := axisCursor{axisMap: &g.axes[i]}
		if cursor.index != nil {
			cursor.finder = cursor.index.newHashFinder()
		} else {
			cursor.rank([]int32{0})
		}
		cursors = append(cursors, cursor)
	}
	return cursors
}

func (f *fetcher) fetch(ctx context.Context, w *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	keys, err := f.keys.Run(b)
	if err != nil {
		return err
	}
	cells := 1.0
	for axis := range f.cursors {
		f.box[axis] = f.cursors[axis].move(keys)
		cells *= float64(f.box[axis].Len())
	}
	switch {
	case cells == 0:
		return f.conclude(b, f.matchedIn(nil), push)
	case cells > float64(max(maxFetchCells, b.Cells())):
		return f.fetchHalves(ctx, w, b, push)
	}
	if err := f.read(ctx, w, b.Shape); err != nil {
		return err
	}
	return f.emit(b, f.rightAt, f.candidateCells(b.Shape), push)
}

// fetchHalves deals with scattered points, the box around which is too large.
func (f *fetcher) fetchHalves(ctx context.Context, w *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	flat := new(vec.Flattener).Flatten(b)
	n := flat.Cells()
	if n > 1 {
		if err := f.fetch(ctx, w, flat.Slice(0, n/2), push); err != nil {
			return err
		}
	}
	return f.fetch(ctx, w, flat.Slice(n/2, n), push)
}

func (c *axisCursor) move(keys *vec.Batch) grid.Ranges {
	if c.finder != nil {
		c.values = pick(c.values, keys.Cols, c.keys)
		if groups := c.finder.find(c.values, keys.Shape); c.finder.fresh {
			c.dims = spanOf(c.values...)
			c.rank(groups)
		}
	}
	return c.wanted
}

func (c *axisCursor) rank(groups []int32) {
	c.ranks, c.distinct = vec.Resize(c.ranks, len(groups)), c.distinct[:0]
	for i, g := range groups {
		if c.ranks[i] = -1; g >= 0 && c.positions[g] >= 0 {
			c.ranks[i], c.distinct = c.positions[g], append(c.distinct, c.positions[g])
		}
	}
	c.missing = len(c.distinct) < len(groups)
	slices.Sort(c.distinct)
	c.distinct, c.wanted = slices.Compact(c.distinct), c.wanted[:0]
	for _, position := range c.distinct {
		c.wanted = c.wanted.Add(grid.Range{Lo: int(position), Hi: int(position) + 1})
	}
	c.inOrder = slices.Equal(c.ranks, c.distinct)
	for i, position := range c.ranks {
		if c.inOrder {
			c.ranks[i] = int32(i)
		} else if rank, found := slices.BinarySearch(c.distinct, position); found {
			c.ranks[i] = int32(rank)
		}
	}
}

// read makes right hold the grid's values at the tile's cells.
func (f *fetcher) read(ctx context.Context, w *pipe.Worker, shape vec.Shape) (err error) {
	lane := &f.scan.Env.Meter.Lanes[w.ID]
	join := w.Clock.Enter(&lane.Time)
	if f.reader == nil {
		if f.reader, err = f.scan.NewReader(ctx, w, func(*grid.Variable) grid.Access { return grid.Revisited }); err != nil {
			return err
		}
		f.Defer(f.reader.Close)
	}
	stored, err := f.reader.Read(ctx, f.box)
	if w.Clock.Enter(join); err != nil {
		return err
	}
	lane.Rows, lane.Batches = lane.Rows+int64(stored.Cells()), lane.Batches+1
	for i, col := range stored.Cols {
		dims, asStored := f.spanOn(col.Dims, shape)
		if asStored {
			f.right[i].View(col, 0, col.Len())
		} else {
			f.sum.reset(shape, dims)
			for axis, stride := len(f.cursors)-1, 1; axis >= 0; axis-- {
				if col.Dims.Has(axis) {
					f.sum.add(f.cursors[axis].ranks, f.cursors[axis].dims, int32(stride))
					stride *= stored.Shape[axis]
				}
			}
			f.right[i].Gather(col, f.sum.total)
		}
		f.right[i].Dims = dims
	}
	return nil
}

// spanOn returns the tile's dimensions that some of the grid's axes follow, and
// whether they do so one to one and in order, so that values need no rearranging.
func (f *fetcher) spanOn(axes vec.Dims, shape vec.Shape) (dims vec.Dims, asStored bool) {
	asStored = true
	for axis := range f.cursors {
		if c := &f.cursors[axis]; axes.Has(axis) {
			own := shape.Varying(c.dims)
			first := own & -own
			asStored = asStored && c.inOrder && (own == 0 || shape.Varying(dims) < first)
			dims |= c.dims
		}
	}
	return dims, asStored
}

// candidateCells returns the cells that have a position on every axis, or nil if all do.
func (f *fetcher) candidateCells(shape vec.Shape) *vec.Vector {
	var dims vec.Dims
	for i := range f.cursors {
		if f.cursors[i].missing {
			dims |= f.cursors[i].dims
		}
	}
	f.sum.reset(shape, dims)
	for i := range f.cursors {
		if f.cursors[i].missing {
			f.sum.add(f.cursors[i].ranks, f.cursors[i].dims, 0)
		}
	}
	return flagMatches(&f.flags, f.sum.total, dims)
}
