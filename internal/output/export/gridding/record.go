package gridding

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

const (
	// blockBytes is how much a worker gathers before it goes to the shelf.
	blockBytes = 256 << 10
	// A grid of more than smallGrid cells is refused if it has more than sparsest for each row.
	smallGrid = 1 << 27
	sparsest  = 1000
)

// recording is a result's tiles, kept while the values of its dimensions are collected.
type recording struct {
	env     Env
	lanes   []recorder
	pending []*collector

	mu     sync.Mutex
	blocks []scratch.Ref
}

type recorder struct {
	block     []byte
	rows      int
	flattener vec.Flattener
	stamps    []vec.Stamp
	decoder   scratch.Decoder
}

// collector gathers the distinct keys of one axis.
type collector struct {
	axis   *axis
	column int
	memory *budget.Budget

	mu    sync.Mutex
	table *keys.Table
	ids   []int32
}

// record runs the plan, and settles the axes that were not known.
func (l *Layout) record(ctx context.Context, env Env) (*recording, error) {
	r := &recording{env: env, lanes: make([]recorder, env.Threads)}
	for _, a := range l.axes {
		if !a.known {
			r.pending = append(r.pending, &collector{
				axis: a, column: slices.Index(l.Root.Columns(), a.key), memory: env.Memory.Child(), table: keys.NewTable([]types.Type{a.key.Type}),
			})
		}
	}
	if err := env.Drain(r.add); err != nil {
		return nil, err
	}
	rows := 0
	for i := range r.lanes {
		if err := r.shelve(&r.lanes[i]); err != nil {
			return nil, err
		}
		rows += r.lanes[i].rows
	}
	for _, c := range r.pending {
		if err := c.axis.settle(ctx, c.table.Keys()[0]); err != nil {
			return nil, err
		}
	}
	r.pending = nil
	if cells := l.cells(); cells > smallGrid && cells > sparsest*float64(rows) {
		return nil, fault.New(fault.ErrLimit, "%d rows would leave a grid of %s almost empty; choose other dimensions with --dims (DIMS in COPY), or write a table", rows, l.describeShape())
	}
	return r, nil
}

func (r *recording) add(worker int, b *vec.Batch) error {
	lane, live, rows := &r.lanes[worker], b, b.Rows()
	if rows == 0 {
		return nil
	}
	if lane.rows += rows; b.Mask != nil {
		if live = lane.flattener.Flatten(b); rows < b.Cells()/4 {
			b = live
		}
	}
	lane.stamps = vec.Resize(lane.stamps, len(r.pending))
	for i, c := range r.pending {
		if key := live.Cols[c.column]; key.Stamp() != lane.stamps[i] {
			if err := c.add(key); err != nil {
				return err
			}
			lane.stamps[i] = key.Stamp()
		}
	}
	if lane.block = scratch.AppendBatch(lane.block, b); len(lane.block) < blockBytes {
		return nil
	}
	return r.shelve(lane)
}

func (c *collector) add(key *vec.Vector) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids = vec.Resize(c.ids, key.Len())
	c.table.Insert([]*vec.Vector{key}, key.Len(), c.ids)
	if more := c.table.Bytes() - c.memory.Used(); more > 0 && !c.memory.TryReserve(more) {
		return fault.New(fault.ErrMemory, "the dimension %s has too many values (%d so far) for the memory limit", c.axis.column.Name, c.table.Len())
	}
	return nil
}

func (r *recording) shelve(lane *recorder) error {
	if len(lane.block) == 0 {
		return nil
	}
	ref, err := r.env.Shelf.Put(lane.block)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.blocks, lane.block = append(r.blocks, ref), lane.block[:0]
	return err
}

// replay gives the tiles to a consumer, as the plan did.
func (r *recording) replay(consume func(worker int, b *vec.Batch) error) error {
	const blocksPerTask = 16
	return r.env.Each(ceilDiv(len(r.blocks), blocksPerTask), func(worker, task int) (err error) {
		lane := &r.lanes[worker]
		for _, ref := range r.blocks[task*blocksPerTask : min((task+1)*blocksPerTask, len(r.blocks))] {
			lane.block, err = r.env.Shelf.Get(ref, lane.block)
			for in := scratch.Reader(lane.block); err == nil && len(in) > 0; {
				err = consume(worker, lane.decoder.Batch(&in))
			}
			if err != nil {
				break
			}
		}
		return err
	})
}
