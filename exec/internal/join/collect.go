package join

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// indexBytesPerRow is about what a row costs in a table's index, beside its values.
const indexBytesPerRow = 40

// collector gathers the right side's rows, and diverts them to a layout once they
// are seen to fill much of it, or to the disk if they do not fit.
type collector struct {
	*Operator
	whole       bool      // they are all of the right side, not a spilled part
	cut         spill.Cut // for the overflow
	bytesPerRow int64     // in the table that the pieces become
	lanes       []collectorLane
	reserved    atomic.Int64

	mu       sync.Mutex
	rows     int
	layout   *layout
	overflow *spill.Parts
	divert   func() pipe.Push // makes a worker's writer to one of those two; nil until then
}

type collectorLane struct {
	flattener vec.Flattener
	pieces    []piece
	write     pipe.Push // once it is diverted
}

// piece is a tile with no mask, from one partition of the input.
type piece struct {
	*vec.Batch
	partition int
	bytes     int64
}

func (o *Operator) newCollector(cut spill.Cut) *collector {
	c := &collector{Operator: o, cut: cut, lanes: make([]collectorLane, o.Env.Threads), bytesPerRow: indexBytesPerRow}
	for _, column := range o.Node.Right.Columns() {
		c.bytesPerRow += int64(column.Type.Layout().Width())
	}
	c.bytesPerRow += 12 * int64(len(o.Node.Keys))
	return c
}

func (c *collector) consume(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	lane := &c.lanes[w.ID]
	if b.Mask != nil {
		if b = lane.flattener.Flatten(b); b.Cells() == 0 {
			return nil
		}
	}
	if lane.write == nil {
		if bytes := c.bytesOf(b); c.reserve(b.Cells(), bytes) {
			lane.pieces = append(lane.pieces, piece{b.Clone(), w.Partition, bytes})
			return nil
		}
		if err := c.divertLane(lane); err != nil {
			return err
		}
	}
	return lane.write(b)
}

func (c *collector) bytesOf(b *vec.Batch) int64 {
	return b.Footprint() + int64(b.Cells())*c.bytesPerRow
}

// reserve reports whether some rows can be kept as pieces. If not, it has set divert.
func (c *collector) reserve(rows int, bytes int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.divert != nil {
		return false
	}
	memory := c.Env.Memory
	fits := c.reserved.Load()+bytes <= min(memory.Share(budget.JoinTable), maxTableBytes)
	// A few rows are better in a table, which prunes by just those.
	if c.rows += rows; c.layout != nil && (!fits || c.rows > min(c.layout.slots/sparse, maxPointRows)) {
		allocated, err := c.layout.allocate()
		if err != nil { // the planes are not there for other workers to write to
			c.divert = func() pipe.Push { return func(*vec.Batch) error { return err } }
			return false
		}
		if allocated {
			c.divert = c.layout.newWriter
			return false
		}
		c.layout = nil
	}
	if fits && memory.TryReserve(bytes) {
		c.reserved.Add(bytes)
		return true
	}
	_, keys := c.keyExprs()
	c.overflow = c.newParts(c.cut)
	c.divert = func() pipe.Push { return newWriter(c.overflow, keys, c.Node.Right.Columns()) }
	return false
}

// maxTableBytes keeps a table's row numbers within int32.
const maxTableBytes = indexBytesPerRow << 30

func (c *collector) divertLane(lane *collectorLane) error {
	lane.write = c.divert()
	for _, p := range lane.pieces {
		if err := lane.write(p.Batch); err != nil {
			return err
		}
		c.Env.Memory.Release(p.bytes)
	}
	lane.pieces = nil
	return nil
}

// take returns all the pieces in the input's order, whichever workers collected them.
func (c *collector) take() (pieces []piece) {
	for i := range c.lanes {
		pieces, c.lanes[i].pieces = append(pieces, c.lanes[i].pieces...), nil
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.partition, b.partition) })
	return pieces
}
