package group

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// runCloser is one worker's aggregate in a sweep, where each group is a run of cells in one lane.
//
// A run's slot is the cell that it begins at, in the tile with one more layer in front: that of
// the runs which the tile before left open. So the slots are a tile too, and leave as one.
type runCloser struct {
	*input
	env    *pipe.Env
	axis   int // that is swept
	hashed []int

	// layers takes each layer of the tile to its slots, stripe by stripe, in the order of the sweep.
	// front takes the lanes to the slots in front, and back takes the last slots to the lanes.
	layers, front, back []vec.Run
	width               int // of a stripe

	// slots counts from 0. cellSlots has each cell's; frontSlots and openSlots, each lane's first and last.
	slots, cellSlots, frontSlots, openSlots []int32
	begins, differs                         []uint8 // by slot
	codes                                   []int32

	states     accumulators
	shuttle    *shuttle
	groups     placement
	spread     []vec.Expander // by hashed key
	spreadMask vec.Expander
	out        vec.Batch
	closed     vec.Vector
	held       int64
}

// openRuns is the last run of each lane of a band.
type openRuns struct {
	keys, states []*vec.Vector // the states are nil at first
	hasRows      []uint8
	code         int32 // of the keys on the swept axis
	held         int64
}

func newRunCloser(node *plan.Aggregate, env *pipe.Env) *runCloser {
	r := &runCloser{input: newInput(node, env.Off), env: env, axis: node.Sweep.Tiling.Fastest, hashed: node.HashedKeys()}
	r.states, r.spread = newAccumulators(node.Calls, 0), make([]vec.Expander, len(r.hashed))
	r.shuttle, r.out.Cols = newShuttle(r.states), vec.Vectors(len(node.Columns()))
	return r
}

// take adds a tile to its lanes' runs, and pushes those that end in it.
func (r *runCloser) take(_ context.Context, w *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	if err := r.evaluate(w, b); err != nil {
		return err
	}
	r.layOut(b.Shape)
	open := r.openRunsOf(w.Tile)
	var live []uint8
	if r.tile.Mask != nil {
		live = r.spreadMask.Over(r.tile.Mask, b.Shape, b.Shape.All()).Bytes()
	}
	clear(r.begins)
	r.takeAxisKeys(w.Tile.Box, open)
	r.takeHashedKeys(open, live)
	r.findSlots()
	if err := r.accumulate(open); err != nil {
		return err
	}
	r.markRows(open, live)
	if r.endsSweep(w.Tile.Box) {
		r.env.Memory.Release(open.held)
		delete(w.Tile.Carried, r.env)
	} else if err := r.leaveOpen(open); err != nil {
		return err
	}
	return r.pushClosed(push)
}

func (r *runCloser) layOut(tile vec.Shape) {
	depth, stripes := tile[r.axis], tile.Cells(vec.Dim(r.axis)-1)
	r.width = tile.Cells(^vec.Dim(r.axis)) / stripes
	r.layers, r.front, r.back, r.frontSlots = r.layers[:0], r.front[:0], r.back[:0], r.frontSlots[:0]
	r.out.Shape = append(r.out.Shape[:0], tile...)
	r.out.Shape[r.axis]++
	slots, width := r.out.Cells(), int32(r.width)
	if len(r.slots) != slots {
		r.slots, r.begins, r.differs = span(r.slots, 0, slots), vec.Resize(r.begins, slots), vec.Resize(r.differs, slots)
	}
	for stripe := range stripes {
		lane, slot := int32(stripe)*width, int32(stripe*(depth+1))*width
		r.front, r.frontSlots = append(r.front, vec.Run{From: lane, To: slot, Len: width}), append(r.frontSlots, r.slots[slot:][:width]...)
		for layer := range depth {
			if r.node.Sweep.Falling {
				layer = depth - 1 - layer
			}
			slot += width
			r.layers = append(r.layers, vec.Run{From: int32(stripe*depth+layer) * width, To: slot, Len: width})
		}
		r.back = append(r.back, vec.Run{From: slot, To: lane, Len: width})
	}
}

// openRunsOf begins each lane with a run that has no rows, so that its keys can be any.
func (r *runCloser) openRunsOf(tile *pipe.Tile) *openRuns {
	open, begun := tile.Carried[r.env].(*openRuns)
	if begun {
		return open
	}
	open = &openRuns{hasRows: make([]uint8, len(r.frontSlots))}
	for _, key := range r.hashed {
		open.keys = append(open.keys, vec.From(r.node.Keys[key].Column.Type, make([]int64, len(r.frontSlots))...))
	}
	tile.Carried[r.env] = open
	return open
}

// takeAxisKeys gives the slots their keys on axes. Where those on the swept axis change, every lane begins a run.
func (r *runCloser) takeAxisKeys(tile grid.Box, open *openRuns) {
	for _, dense := range r.node.Dense {
		if r.codes = r.codes[:0]; dense.Axis == r.axis {
			r.codes = append(r.codes, open.code)
		}
		for _, positions := range tile[dense.Axis] {
			r.codes = append(r.codes, dense.Codes[positions.Lo:positions.Hi]...)
		}
		if dense.Axis == r.axis {
			r.beginWithCodes(open)
		}
		for i, key := range dense.Keys {
			r.out.Cols[key].Gather(dense.Values[i], r.codes)
			r.out.Cols[key].Dims = vec.Dim(dense.Axis)
		}
	}
}

func (r *runCloser) beginWithCodes(open *openRuns) {
	depth := len(r.codes) - 1
	if r.node.Sweep.Falling {
		slices.Reverse(r.codes[1:])
	}
	for i, layer := range r.layers {
		if r.codes[i%depth+1] != r.codes[i%depth] {
			vec.Broadcast(r.begins[layer.To:][:layer.Len], []uint8{1}, nil, 0, 0)
		}
	}
	open.code = r.codes[depth]
}

// takeHashedKeys gives the slots their other keys, and begins a run wherever one changes.
func (r *runCloser) takeHashedKeys(open *openRuns, live []uint8) {
	for i, key := range r.hashed {
		col, last := r.out.Cols[key], open.keys[i]
		col.Reset(last.Type, len(r.slots))
		col.CopyRuns(last, r.front)
		col.CopyRuns(r.spread[i].Over(r.keys[len(r.node.Dense)+i], r.tile.Shape, r.tile.Shape.All()), r.layers)
		values := vec.Values[int64](col)
		if col.Dims = r.out.Shape.All(); col.Nulls != nil {
			simd.Choose(values, col.Nulls, []int64{0}, values) // so that NULLs are equal
			beginAtChanges(r, col.Nulls, live)
		}
		beginAtChanges(r, values, live)
		if last.CopyRuns(col, r.back); vec.CountTrue(last.Nulls) == 0 {
			last.Nulls = nil
		}
	}
}

// beginAtChanges compares each slot's value with the one before it in its lane, which a masked cell takes over.
func beginAtChanges[T int64 | uint8](r *runCloser, values []T, live []uint8) {
	if live != nil {
		for _, layer := range r.layers {
			own := values[layer.To:][:layer.Len]
			simd.Choose(own, live[layer.From:][:layer.Len], own, values[layer.To-layer.Len:layer.To])
		}
	}
	simd.CompareAny(simd.NotEqual, r.differs[r.width:], values[r.width:], values[:len(values)-r.width])
	vec.Or(r.begins[r.width:], r.begins[r.width:], r.differs[r.width:])
}

// findSlots gives each cell the slot at which its run began.
func (r *runCloser) findSlots() {
	depth := r.tile.Shape[r.axis]
	r.cellSlots, r.openSlots = vec.Resize(r.cellSlots, r.tile.Cells()), r.openSlots[:0]
	for stripe, front := range r.front {
		before := r.slots[front.To:][:r.width]
		for _, layer := range r.layers[stripe*depth:][:depth] {
			own := r.cellSlots[layer.From:][:r.width]
			simd.Choose(own, r.begins[layer.To:][:r.width], r.slots[layer.To:][:r.width], before)
			before = own
		}
		r.openSlots = append(r.openSlots, before...)
	}
}

func (r *runCloser) accumulate(open *openRuns) error {
	r.groups.reset(r.tile.Shape)
	r.groups.add(term{r.cellSlots, r.tile.Shape.Varying(r.tile.Shape.All())})
	carried, hasRows := open.states, r.tile.Rows() > 0
	for c, a := range r.states {
		a.Reset()
		a.Grow(len(r.slots) + 1) // the last stays empty
		if n := len(r.shuttle.byCall[c]); open.states != nil {
			a.Merge(carried[:n], r.frontSlots, aggregate.KeepOrder)
			carried = carried[n:]
		}
		if !hasRows {
			continue
		}
		if err := r.update(c, a, &r.groups); err != nil {
			return err
		}
	}
	return r.env.Hold(&r.held, r.states.bytes(), operatorName)
}

// markRows sets closed at the slots that have rows, open ones too.
func (r *runCloser) markRows(open *openRuns, live []uint8) {
	r.closed.Reset(types.Of(types.Bool), len(r.slots))
	r.closed.Dims = r.out.Shape.All()
	marks, depth := sheet{seen: r.closed.Bytes()}, r.tile.Shape[r.axis]
	if live == nil {
		copy(marks.seen, r.begins)
	} else {
		clear(marks.seen)
	}
	for stripe, front := range r.front {
		if copy(marks.seen[front.To:], open.hasRows[front.From:][:r.width]); live == nil {
			marks.mark(runs{groups: r.cellSlots[r.layers[stripe*depth].From:][:r.width], length: 1}, nil)
		}
	}
	if live != nil {
		marks.mark(runs{groups: r.cellSlots, length: 1}, live)
	}
}

func (r *runCloser) endsSweep(tile grid.Box) bool {
	own, whole := tile[r.axis], r.node.Sweep.Grid.Box[r.axis]
	if r.node.Sweep.Falling {
		return own[0].Lo == whole[0].Lo
	}
	return own[len(own)-1].Hi == whole[len(whole)-1].Hi
}

// leaveOpen moves each lane's last run from the slots to the band.
func (r *runCloser) leaveOpen(open *openRuns) error {
	closed := r.closed.Bytes()
	for lane, slot := range r.openSlots {
		open.hasRows[lane], closed[slot] = closed[slot], 0
	}
	if r.shuttle.load(r.states, r.openSlots); open.states == nil {
		open.states = vec.Vectors(len(r.shuttle.cols))
	}
	bytes := int64(len(open.hasRows) * (1 + 8*len(open.keys)))
	for i, states := range r.shuttle.cols {
		open.states[i].Gather(states, r.slots[:len(r.openSlots)])
		bytes += states.Footprint()
	}
	return r.env.Hold(&open.held, bytes, operatorName)
}

func (r *runCloser) pushClosed(push pipe.Push) error {
	if vec.CountTrue(r.closed.Bytes()) == 0 {
		return nil
	}
	// An open run gives way to the empty slot, since its sum so far may overflow where the whole does not.
	for _, slot := range r.openSlots {
		if r.closed.Bytes()[slot] == 0 {
			r.slots[slot] = int32(len(r.slots))
		}
	}
	results := r.out.Cols[len(r.node.Keys):]
	err := r.states.finish(results, r.slots)
	for _, slot := range r.openSlots {
		r.slots[slot] = slot
	}
	if err != nil {
		return err
	}
	for _, result := range results {
		result.Dims = r.out.Shape.All()
	}
	r.out.Mask = &r.closed
	return push(&r.out)
}
