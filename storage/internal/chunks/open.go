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
	var chunk format.Chunk
	var err error
	previous := clock.Switch(meter.Read)
	if id.array.Remote() {
		chunk, err = o.await(ctx, s, id, clock)
	} else {
		chunk, err = o.locate(ctx, id, s.forAxes)
	}
	clock.Switch(previous)
	if err != nil || chunk.Absent {
		return err
	}
	src, err := o.stored(ctx, chunk, clock)
	if err != nil {
		return err
	}
	var passing int64 // the stored bytes, which a decoder needs only while it opens
	if !chunk.Decoder.Seekable() {
		if chunk.File != nil {
			passing = src.Size()
		}
		if err := s.memory.Reserve(id.array.chunkBytes()+passing, id.array.reason()); err != nil {
			return err
		}
		o.reserved = id.array.chunkBytes()
	}
	defer s.memory.Release(passing)
	if s.DecodeFault != nil {
		s.DecodeFault()
	}
	cursor, err := chunk.Decoder.Open(ctx, src, clock)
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
	if chunk.Length > smallChunk || !chunk.Decoder.Seekable() {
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
