package format

import (
	"context"

	"github.com/ravelsql/ravel/storage/internal/source"
)

// Mapped is a store whose chunks are not files of its own, but bytes that it holds or ranges of other files.
type Mapped interface {
	source.Store
	// Find returns where a key's bytes are, with no Decoder. The key is that of an index in the array at a path.
	Find(ctx context.Context, array string, index []int, key string) (Chunk, error)
}

// AsFile returns the bytes of a chunk as a file.
func (c Chunk) AsFile(name string) source.File {
	switch {
	case c.Absent:
		return source.Absent(name)
	case c.File == nil:
		return source.Document(name, c.Inline)
	case c.Length == WholeFile:
		return c.File
	}
	return source.Section(c.File, c.Offset, c.Length)
}
