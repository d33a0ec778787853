// Package parquet reads the flat columns of Parquet files.
//
// A row group is cut into blocks, so memory does not grow with its size. A column's
// decoder waits between blocks, for the worker that comes for the next one.
package parquet

import (
	"context"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/features"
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
	file     source.File
	size     int64
	footer   meta.Footer
	leaves   int // of the schema
	hasPages bool
	part     *part.Part
	columns  []column
	blocks   []block
	cursors  *[]*part.Shelf[cursor] // for each column; the files of a set share them
}

type block struct {
	group       *meta.RowGroup
	first, rows int64
}

// Open reads the footer of each file. It leaves out summaries of the others.
func Open(ctx context.Context, files []source.File, kept *cache.Owner) (*part.Set, error) {
	var cursors []*part.Shelf[cursor]
	tables, err := part.OpenAll(ctx, files, func(f source.File) (*table, error) {
		t := &table{file: f, cursors: &cursors}
		return t, t.open(ctx)
	})
	if err != nil {
		return nil, err
	}
	var parts []*part.Part
	for _, t := range tables {
		if !t.isSummary() || len(tables) == 1 && !t.listsOthers() {
			parts = append(parts, t.part)
		}
	}
	if len(parts) == 0 {
		return nil, fault.New(fault.ErrQuery, "%s only describes other Parquet files; read those, with a pattern such as *.parquet", files[0].Name())
	}
	widest := slices.MaxFunc(parts, func(a, b *part.Part) int { return len(a.Columns) - len(b.Columns) })
	for range widest.Columns {
		cursors = append(cursors, part.NewShelf[cursor](kept))
	}
	return &part.Set{Format: Format, Parts: parts}, part.Settle(ctx, parts)
}

func (t *table) open(ctx context.Context) (err error) {
	if t.size, err = t.file.Size(ctx); err != nil {
		return err
	}
	r := part.NewReader(ctx, t.file, t.size, nil)
	if err = t.readFooter(r); err == nil {
		t.part, err = t.describe()
	}
	if err == nil && !t.isSummary() {
		err = t.cut()
	}
	if err != nil {
		return r.Blame(Format, err)
	}
	if len(t.blocks) > limits.TableBlocks {
		return fault.New(fault.ErrLimit, "%s declares more than %d blocks of rows", t.file.Name(), limits.TableBlocks)
	}
	for _, b := range t.blocks {
		t.part.Rows = append(t.part.Rows, int(b.rows))
	}
	t.part.Read, t.part.Extent = t.read, t.extent
	return nil
}

// column returns how to read a column, in the type that the whole table has settled on.
func (t *table) column(index int) *column {
	c := t.columns[index]
	c.typ = t.part.Columns[index].Type
	return &c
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
	b, column, shelf := t.blocks[number], t.column(index), (*t.cursors)[index]
	c, at := shelf.TakeBefore(part.Place{Sequence: b.group, Position: b.first})
	if c == nil {
		input := part.NewReader(ctx, t.file, t.size, clock)
		if c, err = newCursor(input, column, &b.group.Chunks[column.leaf]); err != nil {
			return input.Blame(Format, fmt.Errorf("column %q: %w", column.name, err))
		}
	}
	c.pages.input.Bind(ctx, clock)
	dst.Reset(column.typ, int(b.rows))
	if err := c.read(b.first-at, dst); err != nil {
		return c.pages.input.Blame(Format, fmt.Errorf("column %q: %w", column.name, err))
	}
	if next := b.first + b.rows; next < b.group.Rows {
		shelf.Put(part.Place{Sequence: b.group, Position: next}, c, c.bytes())
	} else {
		c.pages.release()
	}
	if column.typ.Kind == types.Geometry {
		return features.Normalize(dst, t.file.Name(), t.rowsBefore(number))
	}
	return column.scale(dst)
}
