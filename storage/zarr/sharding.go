package zarr

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// sharding is the layout of a shard: inner chunks in any order, and an index before or after them.
//
//	| chunk | chunk | … | offset, length | offset, length | … | checksum |
//
// The index has two uint64 for each inner chunk, in C order. Both are all
// ones if it is absent. Offsets count from the start of the shard.
type sharding struct {
	grid       []int // inner chunks along each dimension
	chunkShape []int
	chunks     int

	indexFirst   bool
	indexBytes   int64 // as stored
	indexDecoder *codec.Chain
}

const entryBytes = 16

// parseSharding reads the layout of the shard that spec describes, and leaves its inner chunk in spec.
func parseSharding(config jsondoc.Value, spec *chunkSpec) (*sharding, error) {
	if spec.depth++; spec.depth > limits.Codecs {
		return nil, fault.New(fault.ErrLimit, "shards are nested more than %d deep", limits.Codecs)
	}
	inner, err := parseChunkShape(config.Get("chunk_shape"), spec.shape)
	if err != nil {
		return nil, err
	}
	s := &sharding{grid: make([]int, len(inner)), chunkShape: inner, chunks: 1}
	for dim, length := range spec.shape {
		if length%inner[dim] != 0 {
			return nil, corrupt("inner chunks of shape %v do not divide a shard of shape %v", inner, spec.shape)
		}
		if s.grid[dim] = length / inner[dim]; s.grid[dim] > limits.MetadataBytes/entryBytes/s.chunks {
			return nil, fault.New(fault.ErrLimit, "the index of a shard of shape %v, in chunks of %v, is over the limit of %d bytes",
				spec.shape, inner, limits.MetadataBytes)
		}
		s.chunks *= s.grid[dim]
	}
	location := config.Get("index_location")
	if s.indexFirst = location.Text() == "start"; !s.indexFirst && location.Text() != "end" && location.Kind() != jsondoc.Null {
		return nil, invalid("index_location", location)
	}
	spec.shape = inner
	return s, s.parseIndexCodecs(config.Get("index_codecs"), spec.depth)
}

func (s *sharding) parseIndexCodecs(list jsondoc.Value, depth int) error {
	index := chunkSpec{shape: append(append([]int{}, s.grid...), 2), depth: depth}
	index.Element = format.Element{Class: format.Uint, Size: entryBytes / 2}
	stages, err := stagesV3(list, index)
	if err != nil {
		return err
	}
	if s.indexDecoder, err = codec.NewChain(index.shape, index.Size, stages...); err != nil {
		return err
	}
	size, _ := s.indexDecoder.StoredSize()
	if size == codec.Varies {
		return corrupt("a shard's index must have a fixed size, which %v does not give it", s.indexDecoder)
	}
	s.indexBytes = int64(size)
	return nil
}

// indexOffset is where the index starts in a shard of size bytes.
func (s *sharding) indexOffset(size int64) (int64, error) {
	switch {
	case size < s.indexBytes:
		return 0, corrupt("the shard has %d bytes, too few for its index of %d", size, s.indexBytes)
	case s.indexFirst:
		return 0, nil
	}
	return size - s.indexBytes, nil
}

// shardIndex is a decoded index.
type shardIndex struct {
	entries    []byte
	start, end uint64 // of the part of the shard that holds chunks
}

// decodeIndex verifies and decodes the stored index of a shard of size bytes.
func (s *sharding) decodeIndex(ctx context.Context, stored []byte, size int64) (index shardIndex, err error) {
	if index.end = uint64(size - s.indexBytes); s.indexFirst {
		index.start, index.end = uint64(s.indexBytes), uint64(size)
	}
	cursor, err := s.indexDecoder.Open(ctx, codec.Bytes(stored), nil)
	if err != nil {
		return index, fmt.Errorf("in the shard's index: %w", err)
	}
	defer cursor.Close()
	index.entries = make([]byte, s.chunks*entryBytes)
	view, err := cursor.Cells(0, 2*s.chunks, index.entries)
	copy(index.entries, view)
	return index, err
}

// extent is a range of bytes.
type extent struct{ offset, length int64 }

// find returns where in the shard an inner chunk is, or false if it is absent.
func (x *shardIndex) find(chunk int) (extent, bool, error) {
	entry := x.entries[chunk*entryBytes:]
	offset, length := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:])
	switch {
	case offset == math.MaxUint64 && length == math.MaxUint64:
		return extent{}, false, nil
	case offset < x.start || offset > x.end || length > x.end-offset:
		return extent{}, false, corrupt("the shard's index puts %d bytes at offset %d, outside its data from %d to %d", length, offset, x.start, x.end)
	}
	return extent{int64(offset), int64(length)}, true, nil
}
