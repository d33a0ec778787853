package chunks

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Blocks is the Cells of one dimension that decode themselves a chunk at a time, as a column of a plain table does.
type Blocks struct {
	Name string
	Kind types.Type
	Rows grid.Edges
	// Decode makes dst the values of block i. It charges time and bytes to clock, and is safe for concurrent use.
	Decode func(ctx context.Context, i int, dst *vec.Vector, clock *meter.Clock) error
}

// Type implements grid.Cells.
func (b *Blocks) Type() types.Type { return b.Kind }

// Edges implements grid.Cells.
func (b *Blocks) Edges() []grid.Edges { return []grid.Edges{b.Rows} }

// Remote implements grid.Cells. A block's decoder fetches for itself.
func (*Blocks) Remote() bool { return false }

// Arrays implements grid.Cells.
func (*Blocks) Arrays(grid.Box) iter.Seq2[grid.Cells, grid.Box] { return grid.NoArrays }

// Read implements grid.Cells.
func (b *Blocks) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r := readerOf(w)
	dst.Reset(b.Kind, box.Cells())
	for c := (cut{rest: box[0]}); c.next(b.Rows); {
		if err := b.enter(ctx, r, c.chunk); err != nil {
			return err
		}
		at := c.before
		for _, positions := range c.ranges {
			positions = c.within(positions)
			copyValues(dst, at, r.block.values, positions.Lo, positions.Len())
			at += positions.Len()
		}
	}
	return nil
}

// openBlock is the block that a reader holds: its own, or shared through the cache.
type openBlock struct {
	id       cacheKey
	values   *vec.Vector
	own      vec.Vector
	reserved int64
	shared   *entry
}

// enter makes a block the reader's open one.
func (b *Blocks) enter(ctx context.Context, r *reader, number int) (err error) {
	id := cacheKey{b, number}
	if r.block.id == id {
		return nil
	}
	r.block.close(r.session)
	if r.access == grid.Once {
		err = b.decodeOwn(ctx, r, number)
	} else {
		err = b.decodeShared(ctx, r, number)
	}
	if err != nil {
		return err
	}
	r.block.id = id
	first := r.tally.record(id, false)
	if r.clock != nil && !r.tally.variable.Locates() && (first || r.access == grid.Once) {
		r.clock.ChunksRead++
	}
	return nil
}

func (b *Blocks) reason() string { return "a block of " + b.Name }

func (b *Blocks) decodeOwn(ctx context.Context, r *reader, number int) error {
	size := int64(b.Rows.Chunk(number).Len()) * int64(b.Kind.Layout().Width())
	if err := r.Memory().Reserve(size, b.reason()); err != nil {
		return err
	}
	r.block.reserved, r.block.values = size, &r.block.own
	return b.Decode(ctx, number, r.block.values, r.Clock())
}

func (b *Blocks) decodeShared(ctx context.Context, r *reader, number int) (err error) {
	r.block.shared, err = r.share(ctx, cacheKey{b, number}, func(e *entry) error {
		if err := b.Decode(ctx, number, &e.Value.block, r.clock); err != nil {
			return err
		}
		return e.Charge(e.Value.block.Footprint(), b.reason())
	})
	if err == nil {
		r.block.values = &r.block.shared.Value.block
	}
	return err
}

func (o *openBlock) close(s *Session) {
	if o.shared != nil {
		o.shared.Release()
	}
	s.memory.Release(o.reserved)
	o.id, o.values, o.shared, o.reserved = cacheKey{}, nil, nil, 0
}
