package chunks

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// blockReader is the grid.Reader of a variable whose Cells are grid.Blocks.
type blockReader struct {
	session  *Session
	variable *grid.Variable
	blocks   grid.Blocks
	tally    *tally
	access   grid.Access
	clock    *meter.Clock

	number   int
	block    *vec.Vector // nil if none is open; otherwise own, or in shared
	own      vec.Vector
	reserved int64
	shared   *entry
}

// Read implements grid.Reader.
func (r *blockReader) Read(ctx context.Context, box grid.Box, dst *vec.Vector) error {
	defer r.clock.Switch(r.clock.Switch(meter.Convert))
	dst.Reset(r.variable.Type, box.Cells())
	for c := (cut{rest: box[0]}); c.next(r.variable.Chunks[0]); {
		if r.block == nil || r.number != c.chunk {
			if err := r.open(ctx, c.chunk); err != nil {
				return err
			}
		}
		at := c.before
		for _, positions := range c.ranges {
			positions = c.within(positions)
			copyValues(dst, at, r.block, positions.Lo, positions.Len())
			at += positions.Len()
		}
	}
	return nil
}

func (r *blockReader) open(ctx context.Context, number int) (err error) {
	r.Close()
	if r.access == grid.Once {
		err = r.decodeOwn(ctx, number)
	} else {
		err = r.decodeShared(ctx, number)
	}
	if err != nil {
		return err
	}
	r.number = number
	if first := r.tally.record(chunkID{number: number}, false); r.clock != nil && (first || r.access == grid.Once) {
		r.clock.ChunksRead++
	}
	return nil
}

func (r *blockReader) reason() string { return "a block of " + r.variable.Name }

func (r *blockReader) decodeOwn(ctx context.Context, number int) error {
	size := int64(r.variable.Chunks[0].Chunk(number).Len()) * int64(r.variable.Type.Layout().Width())
	if err := r.session.memory.Reserve(size, r.reason()); err != nil {
		return err
	}
	r.reserved = size
	if err := r.blocks.ReadBlock(ctx, number, &r.own, r.clock); err != nil {
		return err
	}
	r.block = &r.own
	return nil
}

func (r *blockReader) decodeShared(ctx context.Context, number int) (err error) {
	cache := &r.session.cache
	r.shared, err = cache.acquire(ctx, cacheKey{r.variable, number}, r.access, r.clock, func(e *entry) error {
		if err := r.blocks.ReadBlock(ctx, number, &e.block, r.clock); err != nil {
			return err
		}
		return cache.charge(e, entryBytes+e.block.Footprint(), r.reason())
	})
	if err == nil {
		r.block = &r.shared.block
	}
	return err
}

// Close implements grid.Reader.
func (r *blockReader) Close() {
	if r.shared != nil {
		r.session.cache.release(r.shared)
	}
	r.session.memory.Release(r.reserved)
	r.block, r.shared, r.reserved = nil, nil, 0
}

// failedReader is the grid.Reader of a variable that cannot be read.
type failedReader struct{ err error }

func (r failedReader) Read(context.Context, grid.Box, *vec.Vector) error { return r.err }
func (failedReader) Close()                                              {}
