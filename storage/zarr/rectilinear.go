package zarr

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// rectilinearLocator finds chunks whose lengths vary along each dimension. Codecs
// depend on the shape, so the files of each shape have a locator of their own.
type rectilinearLocator struct {
	files   []grid.Edges
	inner   []int // the shape of the chunks in shards, or nil if the files are not shards
	keys    chunkKeys
	connect func(shape []int) (*format.Array, error)
	byShape sync.Map
}

// connectRectilinear is connect for a rectilinear grid.
func (c *container) connectRectilinear(array *format.Array, config jsondoc.Value, keys chunkKeys, codecs jsondoc.Value, spec chunkSpec) (err error) {
	l := &rectilinearLocator{keys: keys}
	if l.files, err = parseRectilinear(config, array.Shape); err != nil {
		return err
	}
	l.connect = func(shape []int) (*format.Array, error) {
		alike, chunk := &format.Array{Element: spec.Element}, spec
		chunk.shape = shape
		return alike, c.connectV3(alike, keys, codecs, chunk)
	}
	longest := make([]int, len(l.files))
	for dim, edges := range l.files {
		longest[dim] = max(edges.Step, 1)
		for i := range edges.Starts {
			longest[dim] = max(longest[dim], edges.Chunk(i).Len())
		}
	}
	largest, err := l.connect(longest)
	if err != nil {
		return err
	}
	array.Chunks, array.ChunkShape, array.Codecs, array.Seekable = l, largest.ChunkShape, largest.Codecs, largest.Seekable
	array.Plain = largest.Plain
	if _, sharded := largest.Chunks.(*shardLocator); sharded {
		l.inner = largest.ChunkShape
	} else {
		array.Uneven = l.files
	}
	return nil
}

// parseRectilinear returns the files along each dimension, up to the one that reaches its end.
func parseRectilinear(config jsondoc.Value, shape []int) ([]grid.Edges, error) {
	if kind := config.Get("kind"); kind.Text() != "inline" {
		return nil, unsupported("a rectilinear chunk grid of the kind %v is not supported", kind)
	}
	lists := slices.Collect(config.Get("chunk_shapes").Items())
	if len(lists) != len(shape) {
		return nil, invalid("chunk_shapes", config.Get("chunk_shapes"))
	}
	all := make([]grid.Edges, len(shape))
	for dim, list := range lists {
		var err error
		if all[dim], err = parseLengths(list, shape[dim]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// parseLengths reads one length for all chunks, or a list of lengths and of [length, count].
func parseLengths(list jsondoc.Value, total int) (edges grid.Edges, err error) {
	if step := intOr(list, 0); step > 0 && step <= math.MaxInt-total {
		return grid.Edges{Len: (total + step - 1) / step * step, Step: step}, nil
	}
	edges.Starts = []int{}
	for item := range list.Items() {
		length, count := intOr(item, 0), 1
		if pair := slices.Collect(item.Items()); len(pair) == 2 {
			length, count = intOr(pair[0], 0), intOr(pair[1], 0)
		}
		if length < 1 || count < 1 || length > math.MaxInt-total {
			return edges, invalid("chunk length", item)
		}
		for ; count > 0 && edges.Len < total; count-- {
			if len(edges.Starts) == limits.UnevenChunks {
				return edges, fault.New(fault.ErrLimit, "a rectilinear grid has more than %d chunks along one dimension", limits.UnevenChunks)
			}
			edges.Starts = append(edges.Starts, edges.Len)
			edges.Len += length
		}
	}
	if edges.Len < total {
		return edges, corrupt("the chunk lengths %v do not cover %d positions", list, total)
	}
	return edges, nil
}

// place returns the locator for a chunk's file, and the chunk's index if all files had that shape.
func (l *rectilinearLocator) place(index []int) (format.Locator, []int, error) {
	shape, own := make([]int, len(index)), slices.Clone(index)
	for dim, edges := range l.files {
		if l.inner == nil {
			shape[dim] = edges.Chunk(index[dim]).Len()
			continue
		}
		start := index[dim] * l.inner[dim]
		number := edges.Find(start)
		file := edges.Chunk(number)
		if file.Lo%l.inner[dim] != 0 {
			return nil, nil, corrupt("inner chunks of shape %v do not divide every shard", l.inner)
		}
		shape[dim], own[dim] = file.Len(), number*(file.Len()/l.inner[dim])+(start-file.Lo)/l.inner[dim]
	}
	key := fmt.Sprint(shape)
	if known, ok := l.byShape.Load(key); ok {
		return known.(format.Locator), own, nil
	}
	alike, err := l.connect(shape)
	if err != nil {
		return nil, nil, err
	}
	l.byShape.Store(key, alike.Chunks)
	return alike.Chunks, own, nil
}

func (l *rectilinearLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	locator, own, err := l.place(index)
	if err != nil {
		return format.Chunk{}, err
	}
	return locator.Locate(ctx, own)
}

func (l *rectilinearLocator) Key(index []int) string {
	locator, own, err := l.place(index)
	if err != nil {
		return l.keys.key(index)
	}
	return locator.Key(own)
}
