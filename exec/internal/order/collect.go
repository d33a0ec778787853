package order

import (
	"context"
	"math"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
)

const (
	// runBatches is the size of a run. A larger one would leave the cache while it is sorted.
	runBatches = 8
	// leastRows are added at a time, however little memory there is.
	leastRows = 8
)

// collector is one worker's part of the input.
type collector struct {
	*buffer
	program   *eval.Program
	flattener vec.Flattener
	top       top
	place     Place
	places    vec.Vector
	arrived   table
	// used is the working memory of the buffer's rows, and reserved the most that it has been.
	used, reserved int64
}

func newCollector(s *sink) *collector {
	return &collector{buffer: s.newBuffer(), program: eval.New(s.exprs, s.input).Without(s.env.Off)}
}

func (c *collector) consume(ctx context.Context, w *pipe.Worker, b *vec.Batch) error {
	b, err := c.program.Run(b)
	if err != nil {
		return err
	}
	if b, err = c.contenders(ctx, b); b == nil || b.Cells() == 0 {
		return err
	}
	n := b.Cells()
	Number(&c.places, c.place.Take(w, n), n)
	c.arrived = append(append(c.arrived[:0], b.Cols...), &c.places)
	step := int(min(int64(n), max(leastRows, c.share/4/(c.arrived.workingBytes()/int64(n)))))
	for lo := 0; lo < n; lo += step {
		hi := min(lo+step, n)
		if err := c.makeRoom(ctx, c.window.view(c.arrived, lo, hi).workingBytes()); err != nil {
			return err
		}
		if err := c.env.Do(func() { c.add(c.arrived, lo, hi) }); err != nil {
			return err
		}
	}
	switch held := c.rows.len(); {
	case held/2 >= c.keep:
		return c.trim(ctx)
	case held >= runBatches*c.env.BatchCells && c.keep > held:
		return c.makeRun(ctx)
	default:
		return nil
	}
}

// makeRoom reserves memory for more rows, emptying the buffer if need be.
func (c *collector) makeRoom(ctx context.Context, size int64) error {
	if c.used+size > c.share || !c.tryReserve(size) {
		if err := c.makeRun(ctx); err != nil {
			return err
		}
		if !c.tryReserve(size) {
			if err := c.spillHeld(ctx); err != nil {
				return err
			}
			if err := c.env.Memory.Reserve(size-c.reserved, who); err != nil {
				return err
			}
			c.reserved = size
		}
	}
	c.used += size
	return nil
}

func (c *collector) tryReserve(size int64) bool {
	if more := c.used + size - c.reserved; more > 0 {
		if !c.env.Memory.TryReserve(more) {
			return false
		}
		c.reserved += more
	}
	return true
}

// sorted returns a copy of the buffer's rows that matter, in order.
func (c *collector) sorted(ctx context.Context) (table, error) {
	run := c.newTable()
	err := c.env.Await(func() error {
		order, err := c.sort(ctx, c.keep, false)
		if err == nil {
			run.gather(c.rows, order)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if run.len() == c.keep {
		c.raiseThreshold(run)
	} else if c.keep < math.MaxInt {
		err = c.sampleThreshold(ctx, run)
	}
	c.rows.empty()
	c.used = 0
	return run, err
}

// trim drops from the buffer the rows that can no longer be among the first.
func (c *collector) trim(ctx context.Context) error {
	run, err := c.sorted(ctx)
	if err != nil {
		return err
	}
	c.used = run.workingBytes()
	return c.env.Do(func() { c.add(run, 0, run.len()) })
}

// makeRun turns the buffer into a run, in memory or on disk.
func (c *collector) makeRun(ctx context.Context) error {
	if c.rows.len() == 0 {
		return nil
	}
	run, err := c.sorted(ctx)
	if err != nil || c.hold(run) {
		return err
	}
	// Spilling may lead to a merge, which needs the buffer's memory.
	file, err := c.write(ctx, run)
	if c.release(); err != nil {
		return err
	}
	if err := c.shelve(ctx, file); err != nil {
		return err
	}
	return c.spillHeld(ctx)
}

func (c *collector) release() {
	c.env.Memory.Release(c.reserved)
	c.buffer, c.reserved = c.newBuffer(), 0
}
