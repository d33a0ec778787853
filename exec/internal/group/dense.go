package group

import (
	"context"
	"math"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/pages"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// dense is the aggregate that has a slot for every combination of its axes' keys.
type dense struct {
	node    *plan.Aggregate
	env     *pipe.Env
	shape   vec.Shape // by axis
	workers *perWorker[denseWorker]

	mu         sync.Mutex
	sheets     []*sheet
	sheetBytes int64
}

// sheet is a state for every slot. Each worker has its own, as far as memory allows.
type sheet struct {
	sync.Mutex
	states accumulators
	seen   []uint8 // 1 for each slot that has had a row
	held   int64
}

type denseWorker struct {
	*input
	sheet  *sheet
	axes   []axisCodes
	groups placement
	shadow shadow
}

// newDense returns nil if the node has no dense axes, or if its states are not sure to fit.
func newDense(node *plan.Aggregate, env *pipe.Env) *dense {
	if !node.IsDense() || !allBounded(node.Calls) {
		return nil
	}
	d, slots := &dense{node: node, env: env}, node.Slots()
	for _, axis := range node.Dense {
		d.shape = append(d.shape, axis.Size)
	}
	if slots == 0 || slots > math.MaxInt32 {
		return nil
	}
	if d.sheetBytes = int64(slots) * (1 + bytesPerGroup(node.Calls)); !d.reserveSheet() {
		return nil
	}
	d.workers = newPerWorker(env, func() *denseWorker {
		return &denseWorker{input: newInput(node, env.Off), axes: make([]axisCodes, len(node.Dense))}
	})
	return d
}

func (d *dense) reserveSheet() bool {
	return d.sheetBytes*int64(len(d.sheets)+1) <= d.env.Memory.Share(budget.DenseSheets) && d.env.Memory.TryReserve(d.sheetBytes)
}

func (d *dense) sheetFor(w *pipe.Worker) *sheet {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.sheets) > 0 && !d.reserveSheet() {
		return d.sheets[w.ID%len(d.sheets)]
	}
	d.sheets = append(d.sheets, &sheet{held: d.sheetBytes})
	return d.sheets[len(d.sheets)-1]
}

// Consume implements pipe.Sink.
func (d *dense) Consume(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	own := d.workers.of(w.ID)
	if hasRows, err := own.read(w, b); !hasRows {
		return err
	}
	slots := d.shape.Cells(d.shape.All())
	if own.sheet == nil {
		own.sheet = d.sheetFor(w)
	}
	s := own.sheet
	s.Lock()
	defer s.Unlock()
	if s.seen == nil {
		var states accumulators
		var seen []uint8
		if err := d.env.Do(func() { states, seen = newAccumulators(d.node.Calls, slots), pages.Make[uint8](slots) }); err != nil {
			return err
		}
		s.states, s.seen = states, seen
	}
	if err := own.add(d, s); err != nil {
		return err
	}
	if text := s.states.bytes() + int64(slots) - s.held; text > 0 {
		s.held += text
		return d.env.Memory.Reserve(text, operatorName)
	}
	return nil
}

// add puts the tile that the worker has read into a sheet.
func (own *denseWorker) add(d *dense, s *sheet) error {
	shape := own.tile.Shape
	own.groups.reset(shape)
	for a, stride := 0, len(s.seen); a < len(own.axes); a++ {
		stride /= d.shape[a]
		own.axes[a].refresh(&d.node.Dense[a], own.keys[a], stride)
		own.groups.add(term{own.axes[a].codes, dimsOf(shape, own.keys[a])})
	}
	s.mark(own.groups.over(own.groups.dims), own.shadow.over(own.tile.Mask, shape, own.groups.dims))
	for c, a := range s.states {
		if err := own.update(c, a, &own.groups); err != nil {
			return err
		}
	}
	return nil
}

// mark records the slots that have rows. live is nil, or has a flag for each cell of the runs.
func (s *sheet) mark(slots runs, live []uint8) {
	switch seen := s.seen; {
	case slots.consecutive:
		for i, slot := range slots.groups {
			if run := seen[slot:][:slots.length]; live != nil {
				vec.Or(run, run, live[i*slots.length:])
			} else if vec.CountTrue(run) < len(run) {
				vec.Broadcast(run, []uint8{1}, nil, 0, 0)
			}
		}
	case live == nil:
		for _, slot := range slots.groups {
			seen[slot] = 1
		}
	case slots.length == 1:
		for i, slot := range slots.groups {
			seen[slot] |= live[i]
		}
	default:
		for i, slot := range slots.groups {
			for _, flag := range live[i*slots.length:][:slots.length] {
				if flag != 0 {
					seen[slot] = 1
					break
				}
			}
		}
	}
}

// Close implements pipe.Sink.
func (d *dense) Close() { d.sheets, d.workers = nil, nil }

// axisCodes holds the number of a dense axis's keys at each of a tile's positions.
type axisCodes struct {
	codes []int32
	from  vec.Stamp
	base  int64 // the position that the axis's first code is for
}

// refresh looks up the numbers, times stride, and reports whether the positions had changed.
func (c *axisCodes) refresh(axis *plan.DenseAxis, positions *vec.Vector, stride int) bool {
	if c.from == positions.Stamp() {
		return false
	}
	c.from, c.codes = positions.Stamp(), vec.Resize(c.codes, positions.Len())
	codes, table, base := c.codes[:positions.Len()], axis.Codes, uint64(c.base)
	for i, position := range vec.Values[uint64](positions)[:len(codes)] {
		code := int32(0) // a masked cell can have any position
		if position -= base; position < uint64(len(table)) {
			code = table[position]
		}
		codes[i] = code * int32(stride)
	}
	return true
}

// axisKeys gives the values of the keys on dense axes, for when they are hashed after all.
type axisKeys struct {
	axes   []axisCodes
	keys   []*vec.Vector
	hashed []int
}

func (k *axisKeys) at(node *plan.Aggregate, positions []*vec.Vector) []*vec.Vector {
	if k.axes == nil {
		k.axes, k.keys, k.hashed = make([]axisCodes, len(node.Dense)), vec.Vectors(len(node.Keys)), node.HashedKeys()
	}
	for a := range node.Dense {
		axis := &node.Dense[a]
		changed := k.axes[a].refresh(axis, positions[a], 1)
		for i, key := range axis.Keys {
			if changed {
				k.keys[key].Gather(axis.Values[i], k.axes[a].codes)
			}
			k.keys[key].Dims = positions[a].Dims
		}
	}
	for i, key := range k.hashed {
		k.keys[key] = positions[len(node.Dense)+i]
	}
	return k.keys
}
