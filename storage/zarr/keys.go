package zarr

import (
	"context"
	"strconv"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// chunkKeys names an array's files: "t2m/0.1" in version 2, and "t2m/c/0/1" by default in version 3.
type chunkKeys struct {
	folder    string
	prefixed  bool
	separator byte
}

func parseKeyEncoding(value jsondoc.Value, folder string) (keys chunkKeys, err error) {
	name, config := extension(value)
	keys = chunkKeys{folder: folder, separator: '.'}
	switch name {
	case "default":
		keys.prefixed, keys.separator = true, '/'
	case "v2":
	case "":
		return keys, invalid("chunk_key_encoding", value)
	default:
		return keys, unsupported("the chunk key encoding %q is not supported", name)
	}
	keys.separator, err = parseSeparator(config.Get("separator"), keys.separator)
	return keys, err
}

func parseSeparator(value jsondoc.Value, fallback byte) (byte, error) {
	if value.Kind() == jsondoc.Null {
		return fallback, nil
	}
	if text := value.Text(); text == "." || text == "/" {
		return text[0], nil
	}
	return 0, invalid("separator", value)
}

func (k chunkKeys) key(index []int) string {
	key := append(make([]byte, 0, 128), k.folder...)
	if k.folder != "" {
		key = append(key, '/')
	}
	if k.prefixed {
		key = append(key, 'c')
	} else if len(index) == 0 {
		key = append(key, '0')
	}
	for dim, position := range index {
		if k.prefixed || dim > 0 {
			key = append(key, k.separator)
		}
		key = strconv.AppendInt(key, int64(position), 10)
	}
	return string(key)
}

// fileLocator finds chunks that are each a key of the store.
type fileLocator struct {
	store   source.Store
	keys    chunkKeys
	decoder *codec.Chain
}

func (l *fileLocator) Key(index []int) string { return l.keys.key(index) }

func (l *fileLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	if mapped, ok := l.store.(format.Mapped); ok {
		chunk, err := mapped.Find(ctx, l.keys.folder, index, l.Key(index))
		chunk.Decoder = l.decoder
		return chunk, err
	}
	return format.Chunk{File: l.store.File(l.Key(index)), Length: format.WholeFile, Decoder: l.decoder}, nil
}
