package chunks

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// smallChunk is the most stored bytes that are read at once, even if a part would do.
const smallChunk = 128 << 10

// watchedChunks is how many of the first chunks of an axis on disk are looked at for changes. So is its last.
const watchedChunks = 64

// openChunk is a cursor with what it reads from. It is reused from chunk to chunk.
type openChunk struct {
	cursor format.Cursor // nil if the chunk is absent

	chunk format.Chunk
	needs format.Needs

	onDisk   fileRange
	inMemory codec.Bytes
	part     fetchedPart
	ownFile  source.File // if the chunk is a file of its own
	fetched  *fetch
	reserved int64

	index  []int
	buffer []byte
}

// open begins decoding a chunk. Close o even if it fails.
func (o *openChunk) open(ctx context.Context, s *Session, id chunkID, clock *meter.Clock) error {
	if err := o.find(ctx, s, id, clock); err != nil || o.chunk.Absent {
		return err
	}
	return o.begin(ctx, s, id.array, clock, false)
}

// find learns where a chunk is and what decoding it needs. A remote one is fetched.
func (o *openChunk) find(ctx context.Context, s *Session, id chunkID, clock *meter.Clock) (err error) {
	defer clock.Switch(clock.Switch(meter.Read))
	if id.array.Remote() {
		o.chunk, err = o.await(ctx, s, id, clock)
	} else {
		o.chunk, err = o.locate(ctx, id, s.forAxes)
	}
	if o.chunk.Doubt != "" {
		s.doubts.LoadOrStore(id.array, o.chunk.Doubt)
	}
	if err == nil && !o.chunk.Absent {
		o.needs = o.chunk.Decoder.Needs(max(o.chunk.Length, int64(len(o.chunk.Inline))))
	}
	return err
}

// begin reserves what a chunk that was found needs, and only then decodes it.
// The caller may have paid for the cursor's cells already.
func (o *openChunk) begin(ctx context.Context, s *Session, a *Array, clock *meter.Clock, paid bool) error {
	src, err := o.stored(ctx, o.chunk, clock)
	if err != nil {
		return err
	}
	if o.needs.Whole {
		held, passing := a.chunkBytes(), o.needs.Scratch
		if paid {
			held = 0
		}
		if o.chunk.File != nil {
			passing += src.Size()
		}
		if err := s.memory.Reserve(held+passing, a.reason()); err != nil {
			return err
		}
		o.reserved = held
		defer s.memory.Release(passing)
	}
	if s.DecodeFault != nil {
		s.DecodeFault()
	}
	cursor, err := o.chunk.Decoder.Open(ctx, src, clock)
	if err == nil {
		o.cursor = cursor
	}
	return err
}

// locate finds a local chunk, and the length of one that is a file of its own.
func (o *openChunk) locate(ctx context.Context, id chunkID, ofAxis bool) (format.Chunk, error) {
	o.index = id.index(o.index)
	chunk, err := id.array.locator.Locate(ctx, o.index)
	if err != nil || chunk.Absent || chunk.File == nil || chunk.Length != format.WholeFile {
		return chunk, err
	}
	o.ownFile = chunk.File
	// An axis is kept from one statement to the next, so its chunks count as metadata: all of them, unless they are many.
	if !ofAxis || id.number >= watchedChunks && id.number < id.array.chunks-1 {
		source.HoldsChunks(chunk.File)
	}
	if chunk.Length, err = chunk.File.Size(ctx); errors.Is(err, fault.ErrNotFound) {
		return format.Chunk{Absent: true}, nil
	}
	return chunk, err
}

// await returns a remote chunk with its bytes inline.
func (o *openChunk) await(ctx context.Context, s *Session, id chunkID, clock *meter.Clock) (chunk format.Chunk, err error) {
	if o.fetched, err = s.fetcher.demand(ctx, id); err != nil {
		return chunk, err
	}
	if err := clock.Await(ctx, o.fetched.ready, meter.WaitRead); err != nil {
		return chunk, err
	}
	if clock != nil {
		clock.BytesRead += o.fetched.uncounted.Swap(0)
	}
	return o.fetched.chunk, o.fetched.err
}

func (o *openChunk) stored(ctx context.Context, chunk format.Chunk, clock *meter.Clock) (format.Encoded, error) {
	if o.fetched != nil && !o.fetched.id.part.isWhole() {
		o.part = fetchedPart{chunk.Inline, o.fetched.id.part.start, chunk.Length}
		return &o.part, nil
	}
	if chunk.File == nil {
		o.inMemory = chunk.Inline
		return &o.inMemory, nil
	}
	o.onDisk = fileRange{ctx, clock, chunk.File, chunk.Offset, chunk.Length}
	if chunk.Length > smallChunk || o.needs.Whole {
		return &o.onDisk, nil // a decoder that cannot seek makes the one read itself
	}
	var err error
	o.buffer = slices.Grow(o.buffer[:0], int(chunk.Length))
	o.inMemory, err = o.onDisk.Slice(0, int(chunk.Length), o.buffer[:chunk.Length])
	return &o.inMemory, err
}

func (o *openChunk) close(s *Session) {
	if o.cursor != nil {
		o.cursor.Close()
	}
	if o.ownFile != nil {
		o.ownFile.Release()
	}
	if o.fetched != nil {
		s.fetcher.release(o.fetched)
	}
	if o.reserved > 0 {
		s.memory.Release(o.reserved)
	}
	*o = openChunk{index: o.index, buffer: o.buffer}
}

// fileRange is a format.Encoded that reads its bytes as they are asked for.
type fileRange struct {
	ctx          context.Context // of the Read under way
	clock        *meter.Clock
	file         source.File
	offset, size int64
}

func (f *fileRange) Size() int64 { return f.size }

func (f *fileRange) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	if offset < 0 || n < 0 || offset > f.size-int64(n) {
		return nil, fault.New(fault.ErrCorrupt, "the chunk has %d bytes, and so not %d at offset %d", f.size, n, offset)
	}
	defer f.clock.Switch(f.clock.Switch(meter.Read))
	if f.clock != nil {
		f.clock.BytesRead += int64(n)
	}
	return buf[:n], f.file.ReadAt(f.ctx, buf[:n], f.offset+offset)
}
