package part

import (
	"context"

	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// keptBytes is the size up to which a remote table's bytes are cached. A scan of a larger one would only push out its own.
const keptBytes = 32 << 20

// keptFile is a remote file whose ranges are cached. A decoder asks for the same ones in each statement.
type keptFile struct {
	source.File
	ranges *cache.Space[keptRange, []byte] // nil until they are kept
}

type keptRange struct {
	file   *keptFile
	offset int64
	size   int
}

// Keepable wraps the files of a table if they are remote. Once they are open, keep starts caching them if they are small.
func Keepable(files []source.File, owner *cache.Owner) (keep func(context.Context)) {
	var wrapped []*keptFile
	for i := 0; i < len(files) && files[i].Remote(); i++ {
		wrapped = append(wrapped, &keptFile{File: files[i]})
		files[i] = wrapped[i]
	}
	return func(ctx context.Context) {
		var total int64
		for _, file := range wrapped {
			size, err := file.Size(ctx)
			if total += size; err != nil || total > keptBytes {
				return
			}
		}
		ranges := cache.NewSpace[keptRange, []byte](owner, cache.Room{Bytes: 2 * keptBytes}) // ranges may overlap
		for _, file := range wrapped {
			file.ranges = ranges
		}
	}
}

func (f *keptFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	if f.ranges == nil {
		return f.File.ReadAt(ctx, dst, offset)
	}
	data, err := f.ranges.Get(ctx, keptRange{f, offset, len(dst)}, func(h *cache.Handle[[]byte]) error {
		h.Keep(int64(len(dst)))
		h.Value = make([]byte, len(dst))
		return f.File.ReadAt(ctx, h.Value, offset)
	})
	copy(dst, data)
	return err
}
