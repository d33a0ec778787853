package join

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/eval"
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/vec"
)

// indexBytesPerRow is about what a row costs in a table's index, beside its values.
const indexBytesPerRow = 40

// collector gathers the right side's rows, and moves them to disk if they do not fit.
type collector struct {
	*Operator
	depth    int
	lanes    []collectorLane
	reserved atomic.Int64

	mu       sync.Mutex
	overflow *partitioned
}

type collectorLane struct {
	flattener vec.Flattener
	pieces    []piece
	splitter  *splitter
}

// piece is flat rows from one partition of the input.
type piece struct {
	*vec.Batch
	partition int
	bytes     int64
}

func (o *Operator) newCollector(depth int) *collector {
	return &collector{Operator: o, depth: depth, lanes: make([]collectorLane, o.Env.Threads)}
}

func (c *collector) consume(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
	lane := &c.lanes[w.ID]
	flat := lane.flattener.Flatten(b)
	if lane.splitter == nil {
		// Values are held twice while pieces are put together, and keys once more.
		bytes := int64(flat.Cells())*int64(indexBytesPerRow+12*len(c.Node.Keys)) + 2*flat.Footprint()
		if kept, err := c.reserve(bytes); err != nil {
			return err
		} else if kept {
			lane.pieces = append(lane.pieces, piece{flat.Clone(), w.Partition, bytes})
			return nil
		}
		if err := c.spillLane(lane); err != nil {
			return err
		}
	}
	return lane.splitter.write(flat)
}

// reserve reports whether rows of this size can stay in memory. It leaves half
// of the limit to the operators around the join.
func (c *collector) reserve(bytes int64) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	memory := c.Env.Memory
	switch {
	case c.overflow != nil:
		return false, nil
	case len(c.Node.Keys) == 0 || c.depth == maxSpillDepth:
		// Rows with one key, or none, cannot be told apart by hash.
		if err := memory.Reserve(bytes, "the join"); err != nil {
			return false, err
		}
	case c.reserved.Load()+bytes > min(memory.Limit()/2, maxTableBytes) || !memory.TryReserve(bytes):
		c.overflow = c.newPartitioned(c.depth)
		return false, nil
	}
	c.reserved.Add(bytes)
	return true, nil
}

// maxTableBytes keeps a table's row numbers within int32.
const maxTableBytes = indexBytesPerRow << 30

func (c *collector) spillLane(lane *collectorLane) error {
	_, keys := c.keyExprs()
	lane.splitter = c.overflow.newSplitter(keys, c.Node.Right.Columns())
	for _, p := range lane.pieces {
		if err := lane.splitter.write(p.Batch); err != nil {
			return err
		}
		c.Env.Memory.Release(p.bytes)
	}
	lane.pieces = nil
	return nil
}

// concatenate returns all the rows in the input's order, whichever workers collected them.
func (c *collector) concatenate(ctx context.Context) (*vec.Batch, error) {
	var pieces []piece
	rows := 0
	for i := range c.lanes {
		pieces, c.lanes[i].pieces = append(pieces, c.lanes[i].pieces...), nil
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.partition, b.partition) })
	for _, p := range pieces {
		rows += p.Cells()
	}
	all := vec.Table(rows)
	for i, column := range c.Node.Right.Columns() {
		col := vec.New(column.Type, rows)
		col.Reset(column.Type, 0)
		for _, p := range pieces {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			col.Append(p.Cols[i])
			p.Cols[i] = nil
		}
		all.Cols = append(all.Cols, col)
	}
	return all, nil
}

// flatValues evaluates expressions to flat vectors.
type flatValues struct {
	program   *eval.Program
	flattener vec.Flattener
}

func newFlatValues(exprs []plan.Expr, input []*plan.Column) *flatValues {
	return &flatValues{program: eval.New(exprs, input)}
}

func (f *flatValues) of(b *vec.Batch) ([]*vec.Vector, error) {
	values, err := f.program.Run(b)
	if err != nil {
		return nil, err
	}
	return f.flattener.Flatten(values).Cols, nil
}
