package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// How many times over the blocks may have the grid decoded.
const (
	// cheapRereading is less than a sweep's steps, or one state for every group, would cost.
	cheapRereading = 1.4
	// mostRereading is about what a transposition costs.
	mostRereading = 3
)

const (
	// granuleCells is about what reading any part of a seekable chunk decodes: a block of Blosc's.
	granuleCells = 1 << 17
	// leastBlocks keeps the workers busy to the end.
	leastBlocks = 8
	// transposedBlocks is few enough for each to have a fair buffer on its way to the disk.
	transposedBlocks = 96
	// heldBlocks is the size of a grid, in usual blocks, beyond which it is better decoded again than held.
	heldBlocks = 32
	// mostShrinking is how many times smaller than usual a block may be for the sake of the workers.
	mostShrinking = 64
)

// blockSizes follow the size of a batch, so that tests with tiny batches cut tiny grids in every way.
type blockSizes struct {
	cells         int // to aim for
	blocksToShare int // so many let the workers finish together
	// room is the bytes that a worker's block should keep to, and most those that it must.
	room, most int64
	// An aggregate's states stay in cache up to fewStates bytes, and are no burden up to states.
	fewStates, states int64
}

func (p *pass) sizes() blockSizes {
	batch, memory := int64(cmp.Or(p.state.Knobs.BatchCells, eval.MostBatchCells)), p.state.Memory
	threads := max(cap(p.state.Slots), 1) // a statement that is only planned may have none
	most := memory.Share(budget.Blocks) / int64(threads)
	return blockSizes{
		cells: int(16 * batch), blocksToShare: 8 * threads, room: min(384*batch, most), most: most,
		fewStates: 128 * batch, states: min(1024*batch, memory.Share(budget.DenseSheets)),
	}
}

// chooseBlocks returns a copy of Blocks that meets some needs in the cheapest way.
func (p *pass) chooseBlocks(old *plan.Blocks, needs []need) (*plan.Blocks, error) {
	whole := p.newCutter(old, needs, nil)
	rereading := math.Inf(1)
	canTranspose := whole.fits(true)
	if old.Grid.Direct && whole.fits(whole.Tiled) && whole.canReadAhead() && !p.state.Off.Has(shortcut.BlocksInPlace) {
		rereading = whole.followChunks()
	}
	if rereading <= cheapRereading {
		return whole.blocks(plan.InPlace), nil
	}
	if swept := p.trySweep(old, needs); swept != nil {
		return swept, nil
	}
	if !needs[len(needs)-1].optional && !math.IsInf(rereading, 1) {
		if roomy := *whole; rereading <= mostRereading || roomy.makeRoom() {
			return roomy.blocks(plan.InPlace), nil
		}
	}
	if !canTranspose {
		return nil, errNoFree
	}
	cells := min(max(whole.Grid.Box.Size()/transposedBlocks, float64(whole.cells)), float64(whole.room)/(whole.cellBytes+whole.rowBytes))
	whole.extents, whole.edges = whole.Grid.Box.Fit(whole.least, int(cells)), nil
	return whole.blocks(plan.Transposed), nil
}

// trySweep returns nil unless every need of some axis can take it in steps, in one direction.
func (p *pass) trySweep(old *plan.Blocks, needs []need) *plan.Blocks {
	for _, first := range needs {
		if first.sweep == nil || !old.Grid.Direct {
			continue
		}
		axis, carried, agree := first.sweep.axis, 0.0, true
		for _, n := range needs {
			if n.sweep != nil && n.sweep.axis == axis && n.sweep.falling == first.sweep.falling {
				carried += n.sweep.laneBytes
			} else if n.groups[axis] != nil || n.closes {
				agree = false
			}
		}
		c := p.newCutter(old, needs, first.sweep)
		if !agree || !c.fits(true) || c.followChunks() > mostRereading {
			continue
		}
		lanes := c.blockCells() / float64(c.extents[axis])
		if carried*lanes <= float64(p.state.Memory.Share(budget.Carried)) {
			swept := c.blocks(plan.Swept)
			if swept.Tiling.Fastest, swept.Falling = axis, first.sweep.falling; swept.Falling {
				slices.Reverse(swept.Tiling.Parts[axis])
			}
			return swept
		}
	}
	return nil
}

// cutter works out the extents of blocks.
type cutter struct {
	plan.Blocks
	blockSizes
	groups         []*grid.Groups // that a block keeps whole; a tile keeps Groups
	least, extents []int
	// A block's cell takes rowBytes if it is put in its place, cellBytes in aggregates, and tileBytes while it is in a tile.
	rowBytes, cellBytes, tileBytes float64

	edges    []grid.Edges // of the chunks, if blocks follow them
	granules []int
}

// newCutter joins needs. A sweep, if there is one, stands for those of its axis.
func (p *pass) newCutter(old *plan.Blocks, needs []need, swept *sweep) *cutter {
	c := &cutter{Blocks: plan.Blocks{Unary: old.Unary, Grid: old.Grid, Positions: old.Positions}, blockSizes: p.sizes(), rowBytes: 1}
	c.groups = make([]*grid.Groups, len(c.Grid.Box))
	closed := false
	for _, n := range needs {
		for axis, groups := range n.groups {
			if swept == nil || axis != swept.axis {
				c.groups[axis] = c.groups[axis].Join(groups, c.Grid.Box[axis])
			}
		}
		if !closed {
			c.Groups, closed = slices.Clone(c.groups), n.closes
		}
		c.cellBytes, c.tileBytes, c.Holds = c.cellBytes+n.cellBytes, c.tileBytes+float64(n.tileBytes), c.Holds || n.holds
	}
	c.Tiled = old.Tiled || c.tileBytes > 0
	onAxes := c.Grid.OnAxes(c.Input)
	for _, column := range c.Input.Columns() {
		if onAxes[column] == nil {
			c.rowBytes += float64(column.Type.Layout().Width())
		}
	}
	for axis, positions := range c.Grid.Box {
		c.least = append(c.least, c.groups[axis].Largest(positions))
	}
	c.extents = slices.Clone(c.least)
	return c
}

// fits reports whether there is the memory for the smallest block, with its rows if they are put in their places.
func (c *cutter) fits(placed bool) bool {
	cells, bytes := c.blockCells(), c.cellBytes+c.tileBytes
	if placed {
		bytes += c.rowBytes
	}
	return cells < math.MaxInt32/2 && cells*bytes <= float64(c.most)
}

// canReadAhead reports whether the chunks of a block can be fetched while it waits for a worker.
func (c *cutter) canReadAhead() bool {
	return !c.Grid.Scan.Dataset.Remote || c.blockCells()*c.rowBytes <= float64(c.room)
}

func (c *cutter) blockCells() float64 {
	cells := 1.0
	for _, extent := range c.extents {
		cells *= float64(extent)
	}
	return cells
}

func (c *cutter) tooLarge() bool {
	cells, bytes := c.blockCells(), c.cellBytes
	if c.Tiled {
		bytes += c.rowBytes
	}
	return cells*bytes > float64(c.room) || cells > max(c.Grid.Box.Size()/leastBlocks, float64(c.cells))
}

// followChunks sets extents under which little is decoded twice, and returns how many times over the grid is.
func (c *cutter) followChunks() float64 {
	c.measureChunks()
	for axis, positions := range c.Grid.Box {
		c.extents[axis] = max(c.least[axis], min(positions.Len(), c.edges[axis].Longest()))
	}
	for axis := range c.extents {
		for c.tooLarge() && c.extents[axis] > c.least[axis] {
			c.extents[axis] = max(c.least[axis], (c.extents[axis]+1)/2)
		}
	}
	rereading := 1.0
	for axis := len(c.extents) - 1; axis >= 0; axis-- {
		times := c.rereading(axis)
		for times > 1.1 && c.grow(axis) {
			times = c.rereading(axis)
		}
		rereading *= times
	}
	// A small region of many chunks is much work, so it too is left in enough blocks to share out.
	aim := min(float64(c.cells), max(float64(c.cells)/mostShrinking, c.Grid.Box.Size()/float64(c.blocksToShare)))
	for axis := len(c.extents) - 1; axis >= 0; axis-- {
		for more := true; more && 2*c.blockCells() <= aim; {
			more = c.grow(axis)
		}
	}
	return rereading
}

// makeRoom lets blocks grow until little is decoded twice, if a transposition would hold the whole grid instead.
// So series that outgrow a block take the memory of a few chunks, not of all.
func (c *cutter) makeRoom() bool {
	useful, tolerated := min(float64(c.most), c.Grid.Box.Size()/leastBlocks*(c.cellBytes+c.rowBytes)), cheapRereading
	if c.Grid.Box.Size()*c.rowBytes > heldBlocks*float64(c.room) {
		tolerated = mostRereading
	}
	for c.Holds && !c.Grid.Scan.Dataset.Remote && float64(c.room) < useful {
		if c.room = min(2*c.room+1, c.most); c.followChunks() <= tolerated {
			return true
		}
	}
	return false
}

// grow doubles an extent, if there is room.
func (c *cutter) grow(axis int) bool {
	before := c.extents[axis]
	if c.extents[axis] = min(2*before, c.Grid.Box[axis].Len()); c.tooLarge() {
		c.extents[axis] = before
	}
	return c.extents[axis] > before
}

// measureChunks finds the chunks, and the least part of one that can be decoded.
func (c *cutter) measureChunks() {
	scan := c.Grid.Scan
	variables, room := scan.Variables(), math.MaxInt
	if len(variables) == 0 {
		c.edges = slices.Repeat([]grid.Edges{{Len: math.MaxInt, Step: 1}}, len(scan.Dims))
	} else {
		c.edges = scan.BlockEdges()
	}
	if !scan.Dataset.Remote && !slices.ContainsFunc(variables, func(v *grid.Variable) bool { return !v.Seekable }) {
		room = granuleCells
	}
	c.granules = make([]int, len(c.edges))
	for axis, edges := range slices.Backward(c.edges) {
		c.granules[axis] = min(edges.Longest(), room)
		room = max(1, room/edges.Longest())
	}
}

// rereading returns how many times over the parts of one axis have its positions decoded.
func (c *cutter) rereading(axis int) float64 {
	edges, positions := c.edges[axis], c.Grid.Box[axis]
	if edges.Longest() == 1 {
		return 1
	}
	decoded := func(part grid.Ranges) (n int) {
		reached := 0
		for _, r := range part {
			lo, hi := edges.Chunk(edges.Find(r.Lo)).Lo, edges.Chunk(edges.Find(r.Hi-1)).Hi
			if half := c.granules[axis] / 2; c.granules[axis] < edges.Longest() {
				lo, hi = max(lo, r.Lo-half), min(hi, r.Hi+half)
			}
			n, reached = n+hi-max(lo, reached), hi
		}
		return n
	}
	total := 0
	for _, part := range c.groups[axis].Cut(positions, edges, c.extents[axis]) {
		total += decoded(part)
	}
	return float64(total) / float64(decoded(positions))
}

func (c *cutter) blocks(way plan.BlockWay) *plan.Blocks {
	b := c.Blocks
	b.Way, b.Tiling.Fastest = way, grid.NoAxis
	for axis, positions := range b.Grid.Box {
		edges := grid.Unchunked
		if c.edges != nil {
			edges = c.edges[axis]
		}
		b.Tiling.Parts = append(b.Tiling.Parts, c.groups[axis].Cut(positions, edges, c.extents[axis]))
	}
	return &b
}
