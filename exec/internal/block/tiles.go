package block

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/slab"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// stepLayers is how far a tile of a sweep goes if it has many lanes. What is carried is touched once for each tile.
	stepLayers = 32
	// leastLanes fill the widest vector. A tile of long lines may grow to a few batches for them.
	leastLanes, mostBatches = 16, 4
)

// tiler cuts blocks into tiles, for one goroutine.
type tiler struct {
	node       *plan.Blocks
	batchCells int

	// Of the last block, by axis.
	block            grid.Box
	largest, extents []int
	tiles            grid.Tiling
}

func (o *Operator) newTiler() *tiler {
	rank := len(o.Node.Grid.Box)
	return &tiler{
		node: o.Node, batchCells: o.Env.BatchCells, block: make(grid.Box, rank), largest: make([]int, rank), extents: make([]int, rank),
		tiles: grid.Tiling{Parts: make([][]grid.Ranges, rank), Fastest: o.Node.Tiling.Fastest},
	}
}

// tilesOf cuts a block into tiles of whole groups. In a sweep, the bands of lanes are the same at every step.
// It cuts only the axes along which the block differs from the last, and the result is valid until the next call.
func (t *tiler) tilesOf(block grid.Box) *grid.Tiling {
	n, cells := t.node, 1
	for axis, positions := range block {
		if !slices.Equal(t.block[axis], positions) {
			t.block[axis], t.largest[axis], t.extents[axis] = positions, n.Groups[axis].Largest(positions), 0
		}
		cells *= t.largest[axis]
	}
	cells = max(t.batchCells, min(leastLanes*cells, mostBatches*t.batchCells))
	fitted, least := block, slices.Clone(t.largest)
	if n.Way == plan.Swept {
		axis := n.Tiling.Fastest
		fitted, least[axis] = slices.Clone(block), min(stepLayers, n.Tiling.Parts[axis][len(n.Tiling.Parts[axis])/2].Len())
		fitted[axis] = grid.Ranges{{Hi: least[axis]}}
	}
	extents := fitted.Fit(least, cells)
	if n.Way == plan.Swept {
		extents[n.Tiling.Fastest] *= max(1, cells/vec.Shape(extents).Cells(^vec.Dims(0)))
	}
	for axis, positions := range block {
		if t.extents[axis] == extents[axis] {
			continue
		}
		t.extents[axis], t.tiles.Parts[axis] = extents[axis], n.Groups[axis].Cut(positions, grid.Edges{Len: grid.Unchunked.Len, Step: 1}, extents[axis])
		if n.Falling && axis == n.Tiling.Fastest {
			slices.Reverse(t.tiles.Parts[axis])
		}
	}
	return &t.tiles
}

// worker is one worker's means to fill a slab, and to cut it into tiles.
type worker struct {
	*Operator
	*tiler
	box    grid.Box // of the tile
	tile   pipe.Tile
	placer *slab.Placer
	cutter slab.Cutter
	slab   slab.Slab
	held   int64

	// picked are the input's columns that are placed: the positions, then the values.
	picked  []int
	in, out vec.Batch
	axes    *axes.Evaluator
}

func (o *Operator) workerOf(ctx context.Context, w *pipe.Worker) (own *worker, err error) {
	if o.workers[w.ID] != nil {
		return o.workers[w.ID], nil
	}
	own = &worker{Operator: o, tiler: o.newTiler(), box: make(grid.Box, len(o.Node.Grid.Box)), placer: o.atlas.NewPlacer()}
	for n := range plan.Walk(o.Node.Input) {
		if _, ok := n.(*plan.Join); ok {
			own.placer.Overlaps = true
		}
	}
	for _, position := range o.Node.Expressions() {
		own.picked = append(own.picked, slices.Index(plan.Exprs(o.columns), *position))
	}
	var exprs []plan.Expr
	for i, column := range o.columns {
		if e := o.onAxes[column]; e != nil {
			exprs = append(exprs, e)
		} else {
			own.picked = append(own.picked, i)
		}
	}
	if own.axes, err = axes.NewEvaluator(ctx, o.Env.Session, o.Node.Grid.Scan, exprs, nil); err == nil {
		o.workers[w.ID] = own
	}
	return own, err
}

func (own *worker) place(b *vec.Batch) ([]slab.Placement, []*vec.Vector) {
	own.in = vec.Batch{Shape: b.Shape, Mask: b.Mask, Cols: own.in.Cols[:0]}
	for _, i := range own.picked {
		own.in.Cols = append(own.in.Cols, b.Cols[i])
	}
	return own.placer.OfBatch(&own.in, own.Node.Grid.Varying(), own.form.Flagged)
}

// fill runs a partition of the input into the worker's slab.
func (own *worker) fill(ctx context.Context, w *pipe.Worker, block grid.Box, run pipe.Run) error {
	if err := own.Env.Hold(&own.held, int64(block.Cells())*own.form.CellBytes(), slab.Who); err != nil {
		return err
	}
	own.slab.Reset(own.form, block.Cells())
	return run(ctx, w, func(b *vec.Batch) error {
		defer w.Clock.Enter(w.Clock.Enter(&own.Env.Meter.Lanes[w.ID].Time))
		placements, cols := own.place(b)
		for _, p := range placements {
			own.slab.Put(cols, p.Runs)
		}
		return nil
	})
}

// emit pushes the tiles of a block. In a sweep it has a turn, and pushes even those with no rows.
func (own *worker) emit(ctx context.Context, w *pipe.Worker, cells *slab.Slab, block grid.Box, turn *step, push pipe.Push) error {
	defer w.Clock.Enter(w.Clock.Enter(&own.Env.Meter.Lanes[w.ID].Time))
	defer func() { w.Tile = nil }()
	tiles, perBand := own.tilesOf(block), 1
	if turn != nil {
		perBand = len(tiles.Parts[tiles.Fastest])
	}
	for number := range tiles.Count() {
		own.tile, w.Tile = pipe.Tile{Box: tiles.BoxIn(own.box, number)}, &own.tile
		b, err := own.cut(cells, w.Tile.Box)
		band := number / perBand
		if turn != nil {
			if w.Tile.Carried = turn.bands[band]; err == nil && number%perBand == 0 {
				err = turn.await(ctx, w, band)
			}
		}
		if err == nil && (turn != nil || b.Rows() > 0) {
			err = push(b)
		}
		if err != nil {
			return err
		}
		if turn != nil && (number+1)%perBand == 0 {
			turn.passed[band] <- struct{}{}
		}
	}
	if turn != nil && turn.before != nil {
		own.spareSignals.Put(&turn.before)
	}
	return nil
}

func (own *worker) cut(cells *slab.Slab, tile grid.Box) (*vec.Batch, error) {
	stored, mask := own.cutter.Cut(cells, own.placer.OfBox(tile)[0].Runs, vec.Dim(len(tile))-1)
	onAxes, err := own.axes.Tile(tile, mask)
	if err != nil {
		return nil, err
	}
	own.out = vec.Batch{Shape: onAxes.Shape, Mask: mask, Cols: own.out.Cols[:0]}
	derived := onAxes.Cols
	for _, column := range own.columns {
		from := &stored
		if own.onAxes[column] != nil {
			from = &derived
		}
		own.out.Cols, *from = append(own.out.Cols, (*from)[0]), (*from)[1:]
	}
	return &own.out, nil
}
