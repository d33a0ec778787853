// Package parquet reads the flat columns of Parquet files.
//
// A row group is cut into blocks, so memory does not grow with its size. A column's
// decoder waits between blocks, for the worker that comes for the next one.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Format is the format's name for users.
const Format = "Parquet"

// A block has at most so many rows, and about so many bytes of any one column.
const (
	blockRows  = 1 << 17
	blockBytes = 8 << 20
)

type table struct {
	file    source.File
	size    int64
	footer  meta.Footer
	leaves  int // of the schema
	columns []column
	blocks  []block
	cursors *[]*part.Shelf[cursor] // for each column; the files of a set share them
}

type block struct {
	group       *meta.RowGroup
	first, rows int64
}

// Open reads the footer of each file.
func Open(ctx context.Context, files []source.File, kept *cache.Owner) (*part.Set, error) {
	var cursors []*part.Shelf[cursor]
	parts, err := part.OpenAll(ctx, files, func(f source.File) (*part.Part, error) {
		return (&table{file: f, cursors: &cursors}).open(ctx)
	})
	if err != nil {
		return nil, err
	}
	for range parts[0].Columns {
		cursors = append(cursors, part.NewShelf[cursor](kept))
	}
	return &part.Set{Format: Format, Parts: parts}, nil
}

func (t *table) open(ctx context.Context) (opened *part.Part, err error) {
	if t.size, err = t.file.Size(ctx); err != nil {
		return nil, err
	}
	r := part.NewReader(ctx, t.file, t.size, nil)
	if err = t.readFooter(r); err == nil {
		opened, err = t.describe()
	}
	if err == nil {
		err = t.cut()
	}
	if err != nil {
		return nil, t.blame(r, err)
	}
	if len(t.blocks) > limits.TableBlocks {
		return nil, fault.New(fault.ErrLimit, "%s declares more than %d blocks of rows", t.file.Name(), limits.TableBlocks)
	}
	for _, b := range t.blocks {
		opened.Rows = append(opened.Rows, int(b.rows))
	}
	opened.Read = t.read
	return opened, nil
}

// blame takes an error for damage, unless it says that the file is beyond Ravel.
func (t *table) blame(r *part.Reader, err error) error {
	for _, kind := range []error{fault.ErrUnsupported, fault.ErrLimit} {
		if errors.Is(err, kind) && !r.Failed() {
			return fault.New(kind, "%s: %v", t.file.Name(), err)
		}
	}
	return r.Blame(Format, err)
}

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
	if err := t.footer.Decode(tail[len(tail)-int(size) : len(tail)-trailerBytes]); err != nil {
		return fmt.Errorf("its footer: %w", err)
	}
	return nil
}

// cut divides the row groups into blocks. It stops once there are too many.
func (t *table) cut() error {
	var total int64
	for number := range t.footer.RowGroups {
		group := &t.footer.RowGroups[number]
		if len(group.Chunks) != t.leaves {
			return fmt.Errorf("its schema has %d columns, but a row group has %d", t.leaves, len(group.Chunks))
		}
		count := (group.Rows-1)/blockRows + 1
		for _, chunk := range group.Chunks {
			if chunk.Meta != nil {
				count = max(count, chunk.Meta.DecodedBytes/blockBytes)
			}
		}
		for first := int64(0); first < group.Rows && len(t.blocks) <= limits.TableBlocks; {
			rows := min((group.Rows-1)/count+1, group.Rows-first)
			t.blocks = append(t.blocks, block{group, first, rows})
			first += rows
		}
		total += max(0, group.Rows)
	}
	if total != t.footer.Rows {
		return fmt.Errorf("it declares %d rows, but its row groups have %d", t.footer.Rows, total)
	}
	return nil
}

func (t *table) read(ctx context.Context, number, index int, dst *vec.Vector, clock *meter.Clock) (err error) {
	b, column, shelf := t.blocks[number], &t.columns[index], (*t.cursors)[index]
	c, at := shelf.TakeBefore(part.Place{Sequence: b.group, Position: b.first})
	if c == nil {
		input := part.NewReader(ctx, t.file, t.size, clock)
		if c, err = newCursor(input, column, &b.group.Chunks[column.leaf]); err != nil {
			return t.blame(input, fmt.Errorf("column %q: %w", column.name, err))
		}
	}
	c.pages.input.Bind(ctx, clock)
	dst.Reset(column.typ, int(b.rows))
	if err := c.read(b.first-at, dst); err != nil {
		return t.blame(c.pages.input, fmt.Errorf("column %q: %w", column.name, err))
	}
	if next := b.first + b.rows; next < b.group.Rows {
		shelf.Put(part.Place{Sequence: b.group, Position: next}, c, c.bytes())
	} else {
		c.pages.release()
	}
	if column.unit != 0 {
		return arrowconv.ToMicros(dst, column.unit)
	}
	return nil
}
