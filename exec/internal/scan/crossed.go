package scan

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/slab"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// crossing is how many of the scan's blocks a chunk must be in for a transposition to cost less than decoding it for each.
	crossing = 8
	// cachedBatches is the size, in batches, of a variable whose chunks can just stay in the cache.
	cachedBatches = 32
	// mostBoxes bounds a transposition's buffers.
	mostBoxes = 1024
)

// transposed is a variable that is chunked across the scan's blocks, as series are across maps.
// It is read once, in its own order, into the boxes of the scan's route.
type transposed struct {
	atlas *slab.Atlas
	store *slab.Transposer
}

// crossedVariables returns those that are worth transposing.
func (o *Operator) crossedVariables() (crossed []*grid.Variable) {
	variables := o.Node.Variables()
	if len(variables) < 2 || o.Node.Enough > 0 || o.Env.Off.Has(shortcut.CrossedChunks) {
		return nil
	}
	hull, _ := o.selection.Hull(o.Node.Bounds())
	cells := o.selection.Count(o.Node.Bounds())
	if cells <= float64(cachedBatches*o.Env.BatchCells) || sparseCells*cells < hull.Size() {
		return nil
	}
	blocks := o.blockEdges()
	for _, v := range variables {
		times := 1.0
		for axis, edges := range o.Node.EdgesOf(v) {
			times *= max(1, float64(min(edges.Longest(), hull[axis].Len()))/float64(blocks[axis].Longest()))
		}
		if len(v.Dims) == len(o.Node.Dims) && times >= crossing && !slices.Contains(crossed, v) {
			crossed = append(crossed, v)
		}
	}
	return crossed
}

// transposeCrossed reads the crossed variables ahead of the rest, and gives the scan a route if it has none.
func (o *Operator) transposeCrossed(ctx context.Context) error {
	crossed := o.crossedVariables()
	if crossed == nil {
		return nil
	}
	way := o.route
	if way == nil {
		way = o.ownRoute()
	}
	boxes := grid.Tiling{Parts: way.tiling.Parts, Fastest: grid.NoAxis}
	room := float64(o.Env.Memory.Share(budget.Blocks)) / float64(2*o.Env.Threads*len(crossed))
	if boxes.Count() > mostBoxes || 8*way.box.Size()/float64(boxes.Count()) > room {
		return nil
	}
	o.route, o.transposed = way, map[*grid.Variable]*transposed{}
	atlas := slab.NewAtlas(way.box, &boxes)
	for _, v := range crossed {
		store, err := slab.NewTransposer(o.Env, slab.Form{Types: []types.Type{v.Type}}, way.box, &boxes, false)
		if o.transposed[v] = (&transposed{atlas, store}); err != nil {
			return err
		}
		if err := o.fill(ctx, v, o.transposed[v]); err != nil {
			return err
		}
	}
	return nil
}

// ownRoute gathers the scan's blocks into a few boxes.
func (o *Operator) ownRoute() *route {
	hull, _ := o.selection.Hull(o.Node.Bounds())
	edges, least := o.blockEdges(), make([]int, len(hull))
	for axis, positions := range hull {
		least[axis] = min(positions.Len(), edges[axis].Longest())
	}
	extents := hull.Fit(least, int(max(float64(16*o.Env.BatchCells), 4*hull.Size()/mostBoxes)))
	tiling := &grid.Tiling{Fastest: grid.NoAxis}
	for axis, positions := range hull {
		tiling.Parts = append(tiling.Parts, (*grid.Groups)(nil).Cut(positions, edges[axis], extents[axis]))
	}
	return &route{tiling: tiling, box: hull}
}

// fill scans one variable alone.
func (o *Operator) fill(ctx context.Context, v *grid.Variable, into *transposed) error {
	node := &plan.Scan{Dataset: o.Node.Dataset, Dims: o.Node.Dims}
	for axis := range node.Dims {
		node.Position(axis)
	}
	node.Reads = append(node.Reads, plan.Read{Column: &plan.Column{Type: v.Type}, Variable: v})
	placers := make([]*slab.Placer, o.Env.Threads)
	err := o.Env.Drain(ctx, newOperator(node, o.Env, o.selection).Source(), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if placers[w.ID] == nil {
			placers[w.ID] = into.atlas.NewPlacer()
		}
		placements, cols := placers[w.ID].OfBatch(b, vec.Dim(len(node.Dims))-1, false)
		return into.store.Put(w, placements, cols)
	})
	if err != nil {
		return err
	}
	return into.store.Flush(ctx)
}

// Close frees what the scan has transposed.
func (o *Operator) Close() {
	for _, t := range o.transposed {
		t.store.Close()
	}
}

// transposedReader is a grid.Reader for tiles that are each inside one box of the route.
type transposedReader struct {
	*transposed
	worker int
	placer *slab.Placer
	cutter slab.Cutter
	cells  *slab.Slab
}

// Read implements grid.Reader, over the scan's dimensions.
func (r *transposedReader) Read(_ context.Context, box grid.Box, dst *vec.Vector) (err error) {
	place := r.placer.OfBox(box)[0]
	if r.cells == nil {
		if r.cells, err = r.store.Take(r.worker, place.Number); err != nil {
			return err
		}
	}
	cols, _ := r.cutter.Cut(r.cells, place.Runs, vec.Flat)
	dst.View(cols[0], 0, cols[0].Len())
	return nil
}

// Close implements grid.Reader. It is called after each partition, and so between boxes.
func (r *transposedReader) Close() { r.cells = nil }
