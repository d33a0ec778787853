package zarr

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Files takes the new bytes of a store's files, without touching the old. It is safe for concurrent use.
type Files interface {
	WriteAt(key string, data []byte, offset int64) error
}

// Writer adds or replaces chunks of an array, in the array's own layout. It is safe for concurrent use.
type Writer struct {
	*codec.Encoder
	out    Files
	chunks format.Locator
	files  *fileLocator

	// The rest is for a sharded array.
	sharded *shardLocator
	index   *codec.Encoder
	mu      sync.Mutex
	shards  map[string]*newShard
}

// newShard is a shard that is being written.
type newShard struct {
	place   []int // in the grid of shards
	entries []byte
	end     int64
}

// NewWriter returns a writer for an array of a store that is open, or an error that names what cannot be written.
func NewWriter(array *format.Array, out Files) (_ *Writer, err error) {
	w := &Writer{out: out, chunks: array.Chunks, shards: map[string]*newShard{}}
	w.files, _ = array.Chunks.(*fileLocator)
	w.sharded, _ = array.Chunks.(*shardLocator)
	switch {
	case array.NetCDF:
		return nil, unsupported("changing a store that NCZarr wrote is not supported")
	case w.files == nil && w.sharded == nil:
		return nil, unsupported("writing chunks of uneven shapes is not supported")
	case w.sharded == nil:
	case len(w.sharded.levels) > 1:
		return nil, unsupported("writing shards within shards is not supported")
	default:
		w.files = w.sharded.files
		if w.index, err = w.sharded.levels[0].indexDecoder.Encoder(); err != nil {
			return nil, err
		}
	}
	w.Encoder, err = w.files.decoder.Encoder()
	return w, err
}

// Open returns a cursor on a chunk as the store has it, or nil if it is absent.
func (w *Writer) Open(ctx context.Context, index []int) (format.Cursor, error) {
	stored, err := w.stored(ctx, index)
	if stored == nil {
		return nil, err
	}
	return w.files.decoder.Open(ctx, codec.Bytes(stored), nil)
}

func (w *Writer) stored(ctx context.Context, index []int) (data []byte, err error) {
	chunk, err := w.chunks.Locate(ctx, index)
	if err != nil || chunk.Absent {
		return nil, err
	}
	defer chunk.File.Release()
	if chunk.Length == format.WholeFile {
		data, err = chunk.File.ReadAll(ctx, []byte{}, limits.ChunkBytes)
	} else {
		data = make([]byte, chunk.Length)
		err = chunk.File.ReadAt(ctx, data, chunk.Offset)
	}
	switch {
	case err == nil:
		return data, nil
	case errors.Is(err, fault.ErrNotFound):
		return nil, nil
	default:
		return nil, err
	}
}

// Put writes an encoded chunk, once.
func (w *Writer) Put(index []int, data []byte) error {
	if w.sharded == nil {
		return w.out.WriteAt(w.files.Key(index), data, 0)
	}
	place, numbers := w.sharded.split(index, nil, make([]int, 1))
	key := w.files.Key(place)
	return w.out.WriteAt(key, data, w.allot(key, place, numbers[0], len(data)))
}

// allot returns the offset of an inner chunk in its shard.
func (w *Writer) allot(key string, place []int, number, size int) int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	s, level := w.shards[key], w.sharded.levels[0]
	if s == nil {
		s = &newShard{place: place, entries: bytes.Repeat([]byte{0xff}, level.chunks*entryBytes)}
		if w.shards[key] = s; level.indexFirst {
			s.end = level.indexBytes
		}
	}
	binary.LittleEndian.PutUint64(s.entries[number*entryBytes:], uint64(s.end))
	binary.LittleEndian.PutUint64(s.entries[number*entryBytes+8:], uint64(size))
	s.end += int64(size)
	return s.end - int64(size)
}

// Finish completes the shards that have been written to, with the chunks that stay and an index.
func (w *Writer) Finish(ctx context.Context) error {
	var workspace codec.Workspace
	for key, s := range w.shards {
		if err := w.keepOldChunks(ctx, s); err != nil {
			return err
		}
		index, err := w.index.Cells(&workspace, s.entries)
		if err != nil {
			return err
		}
		if w.sharded.levels[0].indexFirst {
			s.end = 0
		}
		if err := w.out.WriteAt(key, index, s.end); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) keepOldChunks(ctx context.Context, s *newShard) error {
	level, index := w.sharded.levels[0], make([]int, len(s.place))
	for number := range level.chunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if written := s.entries[number*entryBytes+7] != 0xff; written {
			continue
		}
		for dim, rest := len(index)-1, number; dim >= 0; dim-- {
			index[dim], rest = s.place[dim]*level.grid[dim]+rest%level.grid[dim], rest/level.grid[dim]
		}
		data, err := w.stored(ctx, index)
		if data != nil {
			err = w.Put(index, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
