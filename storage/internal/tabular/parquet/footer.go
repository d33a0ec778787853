package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

func (t *table) readFooter(r *part.Reader) error {
	const trailerBytes = 8
	tail := make([]byte, min(t.size, 64<<10)) // which holds most footers whole
	if _, err := r.ReadAt(tail, t.size-int64(len(tail))); err != nil {
		return err
	}
	if len(tail) < trailerBytes || string(tail[len(tail)-len(meta.Magic):]) != meta.Magic {
		return errors.New("it does not end with a footer")
	}
	size := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerBytes:])) + trailerBytes
	switch {
	case size > t.size:
		return fmt.Errorf("its footer of %d bytes is larger than the file", size)
	case size > limits.MetadataBytes:
		return fault.New(fault.ErrLimit, "its footer has more than %d bytes", limits.MetadataBytes)
	case size > int64(len(tail)):
		tail = make([]byte, size)
		if _, err := r.ReadAt(tail, t.size-size); err != nil {
			return err
		}
	}
	t.hasPages = t.size > size+int64(len(meta.Magic))
	if err := t.footer.Decode(tail[len(tail)-int(size) : len(tail)-trailerBytes]); err != nil {
		return fmt.Errorf("its footer: %w", err)
	}
	return nil
}

// isSummary reports whether the file only repeats the footers of others, as the _metadata
// of Dask and Spark does, or their schema, as _common_metadata does.
func (t *table) isSummary() bool {
	return !t.hasPages && (t.listsOthers() || strings.HasSuffix(t.file.Name(), "_metadata"))
}

func (t *table) listsOthers() bool {
	groups := t.footer.RowGroups
	return len(groups) > 0 && len(groups[0].Chunks) > 0 && len(groups[0].Chunks[0].File) > 0
}
