package chunks

import (
	"context"
	"errors"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// maxKept is how many shared chunks a reader holds from one Read to the next:
// enough for a box at the corner of a chunk in three dimensions.
const maxKept = 8

// reader is a grid.Reader and a grid.Worker. It holds one chunk open, and all the scratch memory of a Read.
type reader struct {
	session *Session
	cells   grid.Cells
	tally   *tally
	access  grid.Access
	clock   *meter.Clock

	// The chunk that is open: shared through the cache, or else this reader's own.
	current chunkID
	shared  *entry
	own     openChunk
	cost    int64 // about how many bytes opening it decodes
	// The shared chunks that this Read has left, and those that the last one did.
	// The next box is likely to span them too, and they may not all fit in the cache.
	kept, keptBefore []*entry

	piece  piece
	copier copier
	sparse bool // this Read may give one value for an absent chunk

	block openBlock   // of a Blocks
	mask  *maskReader // of a Masked

	spelt   grid.Box // of characters
	letters vec.Vector
}

// readerOf returns what is behind a worker: a Session makes no other kind.
func readerOf(w grid.Worker) *reader { return w.(*reader) }

func (r *reader) Clock() *meter.Clock    { return r.clock }
func (r *reader) Memory() *budget.Budget { return r.session.memory }

// Read implements grid.Reader.
func (r *reader) Read(ctx context.Context, box grid.Box, dst *vec.Vector) error {
	defer r.clock.Switch(r.clock.Switch(meter.Convert))
	if r.cells.Remote() && countChunks(r.cells.Edges(), box) > 1 {
		fetches := r.session.fetcher.start(ctx, r.session.remoteChunks(nil, r.cells, box))
		defer r.session.fetcher.release(fetches...)
	}
	r.own.onDisk.ctx = ctx
	r.kept, r.keptBefore = r.keptBefore, r.kept
	err := r.cells.Read(ctx, r, box, dst)
	r.keptBefore = r.letGo(r.keptBefore)
	return err
}

// ReadSparse implements grid.SparseReader.
func (r *reader) ReadSparse(ctx context.Context, box grid.Box, dst *vec.Vector) error {
	a, stored := r.cells.(*Array)
	r.sparse = stored && countChunks(a.edges, box) == 1
	defer func() { r.sparse = false }()
	return r.Read(ctx, box, dst)
}

// Close implements grid.Reader.
func (r *reader) Close() {
	if r.mask != nil {
		r.mask.Close()
	}
	r.block.close(r.session)
	r.leave()
	r.kept, r.keptBefore = r.letGo(r.kept), r.letGo(r.keptBefore)
}

func (r *reader) setAccess(access grid.Access) (previous grid.Access) {
	previous, r.access = r.access, access
	return previous
}

// shares reports whether a box's chunks should be decoded whole, into the cache.
func (r *reader) shares(a *Array, box grid.Box) bool {
	if r.access == grid.Once || !a.seekable {
		return r.access != grid.Once
	}
	// Reading parts costs little, so caching pays only if the chunks will stay.
	return r.access == grid.Revisited && a.chunkBytes() <= (r.session.cacheShare+r.tally.rereads.room.Load())/int64(countChunks(a.edges, box))
}

// enter makes a chunk the open one. It returns nil if the chunk is absent.
func (r *reader) enter(ctx context.Context, id chunkID, shared bool) (cellSource, error) {
	opened := id.whole() != r.current.whole()
	if id != r.current {
		err := r.open(ctx, id, shared)
		if errors.Is(err, fault.ErrMemory) && len(r.kept)+len(r.keptBefore) > 0 {
			r.Close() // what it kept was only in case
			err = r.open(ctx, id, shared)
		}
		if err != nil {
			return nil, err
		}
		r.current = id
	}
	var cells cellSource
	if r.shared == nil && r.own.cursor != nil {
		cells = r.own.cursor
	} else if r.shared != nil && !r.shared.Value.absent {
		cells = &r.shared.Value
	}
	if opened {
		r.count(id, cells == nil)
	}
	return cells, nil
}

func (r *reader) open(ctx context.Context, id chunkID, shared bool) (err error) {
	r.leave()
	if err := ctx.Err(); err != nil {
		return err
	}
	if r.cost = 0; !shared {
		if r.cost = id.array.chunkBytes(); !id.array.Remote() || !id.part.isWhole() {
			r.cost = min(r.cost, partBytes)
		}
		return r.own.open(ctx, r.session, id, r.clock)
	}
	r.shared, err = r.share(ctx, cacheKey{id.array, id.number}, func(e *entry) error {
		r.cost = id.array.chunkBytes()
		return r.decode(ctx, id, e)
	})
	return err
}

// count records a chunk that was opened. One that readers share or come back to counts once.
func (r *reader) count(id chunkID, absent bool) {
	first := r.tally.record(cacheKey{id.array, id.number}, absent)
	if r.access == grid.Revisited && !absent && (first || r.cost > 0) {
		r.tally.rereads.note(r.session, first, id.array.chunkBytes(), r.cost)
	}
	switch {
	case r.clock == nil || r.tally.variable.Locates() || !first && r.access != grid.Once:
	case absent:
		r.clock.ChunksAbsent++
	default:
		r.clock.ChunksRead++
	}
}

// decode loads all of a chunk's cells into an entry of the cache.
func (r *reader) decode(ctx context.Context, id chunkID, e *entry) error {
	s, a, chunk, d := r.session, id.array, new(openChunk), &e.Value
	defer chunk.close(s)
	if err := chunk.find(ctx, s, id, r.clock); err != nil {
		return err
	}
	if d.absent = chunk.chunk.Absent; d.absent {
		return e.Charge(0, a.reason())
	}
	if err := e.Charge(a.chunkBytes(), a.reason()); err != nil {
		return err
	}
	if err := chunk.begin(ctx, s, a, r.clock, chunk.needs.Lends); err != nil {
		return err
	}
	if d.cellSize = a.cellSize; d.cellSize == 0 {
		texts, err := chunk.cursor.Strings(0, id.cells())
		if err != nil {
			return err
		}
		d.strings = append(d.strings, texts...)
		return e.Charge(int64(textBytes(texts)), a.reason())
	}
	cursor := chunk.cursor
	chunk.cursor = nil
	cells, free, err := format.AllCells(cursor, chunk.needs, id.cells(), a.cellSize)
	d.cells = cells
	e.OnDrop(free)
	return err
}

// leave closes the chunk that is open.
func (r *reader) leave() {
	if e := r.shared; e != nil {
		if r.access == grid.Revisited && len(r.kept) < maxKept && r.keptBytes()+e.Size() <= r.session.keptShare {
			r.kept = append(r.kept, e)
		} else {
			e.Release()
		}
	}
	r.own.close(r.session)
	r.current, r.shared = chunkID{}, nil
}

func (r *reader) keptBytes() (n int64) {
	for _, e := range r.kept {
		n += e.Size()
	}
	return n
}

func (r *reader) letGo(entries []*entry) []*entry {
	for _, e := range entries {
		e.Release()
	}
	clear(entries)
	return entries[:0]
}

// failedReader is the grid.Reader of a variable that cannot be read.
type failedReader struct{ err error }

func (r failedReader) Read(context.Context, grid.Box, *vec.Vector) error { return r.err }
func (failedReader) Close()                                              {}
