package zarr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// indexCacheBytes is the room for the indexes of one store's shards.
const indexCacheBytes = 64 << 20

type indexCache = cache.Space[shardKey, *shard]

// shardKey names a file, or at a greater depth a shard within it.
type shardKey struct {
	file  string
	depth int
	extent
}

// shardLocator finds the innermost chunks of shards, through one index at each level.
type shardLocator struct {
	files  *fileLocator
	levels []*sharding
	cache  *indexCache
}

// shard is a file, or a shard within one, with its index.
type shard struct {
	file   source.File // nil if it is absent
	offset int64
	index  shardIndex
}

// split takes a chunk's place in the whole grid. It appends the place of its
// file to outer, and its number within the shard at each level to numbers.
func (l *shardLocator) split(index, outer, numbers []int) (_, _ []int) {
	outer, numbers = append(outer, index...), numbers[:len(l.levels)]
	for depth := len(l.levels) - 1; depth >= 0; depth-- {
		numbers[depth] = 0
		for dim, count := range l.levels[depth].grid {
			numbers[depth] = numbers[depth]*count + outer[dim]%count
			outer[dim] /= count
		}
	}
	return outer, numbers
}

func (l *shardLocator) Key(index []int) string {
	outer, numbers := l.split(index, nil, make([]int, limits.Codecs))
	key := l.files.Key(outer)
	for _, number := range numbers {
		key += fmt.Sprintf(", inner chunk %d", number)
	}
	return key
}

func (l *shardLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	outer, numbers := l.split(index, make([]int, 0, limits.Rank), make([]int, limits.Codecs))
	key := shardKey{file: l.files.Key(outer)}
	var file source.File
	for depth, level := range l.levels {
		found, err := l.cache.Get(ctx, key, func(h *cache.Handle[*shard]) error { return l.load(ctx, h, level, file, key, outer) })
		if err != nil {
			return format.Chunk{}, err
		}
		if found.file == nil {
			return format.Chunk{Absent: true}, nil
		}
		inner, present, err := found.index.find(numbers[depth])
		if !present {
			return format.Chunk{Absent: err == nil}, err
		}
		if depth == 0 {
			file = found.file
		}
		key.depth, key.extent = depth+1, extent{found.offset + inner.offset, inner.length}
	}
	return format.Chunk{File: file, Offset: key.offset, Length: key.length, Decoder: l.files.decoder}, nil
}

// load reads a shard's index into the cache. A shard below the first level is in a file.
func (l *shardLocator) load(ctx context.Context, h *cache.Handle[*shard], level *sharding, file source.File, key shardKey, outer []int) (err error) {
	if key.depth == 0 {
		var stored format.Chunk
		if stored, err = l.files.Locate(ctx, slices.Clone(outer)); err != nil {
			return err
		}
		file = stored.AsFile(key.file)
		source.HoldsChunks(file)
		h.OnDrop(file.Release)
		h.Value, err = readFileShard(ctx, level, file)
	} else {
		h.Value, err = readInnerShard(ctx, level, file, key.extent)
	}
	if err != nil {
		return err
	}
	// A shard can be written with no change to the metadata. A remote one that is then read says so itself.
	if h.Keep(int64(len(h.Value.index.entries))); h.Value.file == nil || !file.Remote() {
		h.Fleeting()
	}
	return nil
}

// readFileShard gets the index and the file's size in one read.
func readFileShard(ctx context.Context, layout *sharding, file source.File) (*shard, error) {
	read := file.ReadTail
	if layout.indexFirst {
		read = file.ReadHead
	}
	stored, size, err := read(ctx, layout.indexBytes)
	if errors.Is(err, fault.ErrNotFound) {
		return &shard{}, nil
	}
	if err == nil {
		_, err = layout.indexOffset(size)
	}
	found := &shard{file: file}
	if err == nil {
		found.index, err = layout.decodeIndex(ctx, stored, size)
	}
	return found, err
}

func readInnerShard(ctx context.Context, layout *sharding, file source.File, place extent) (*shard, error) {
	offset, err := layout.indexOffset(place.length)
	if err != nil {
		return nil, err
	}
	stored := make([]byte, layout.indexBytes)
	if err := file.ReadAt(ctx, stored, place.offset+offset); err != nil {
		return nil, err
	}
	index, err := layout.decodeIndex(ctx, stored, place.length)
	return &shard{file: file, offset: place.offset, index: index}, err
}
