// Package parquet reads the flat columns of Parquet files.
//
// A row group is cut into blocks, so memory does not grow with its size. A column's
// decoder waits between blocks, for the worker that comes for the next one.
package parquet

import (
	"cmp"
	"context"
	"fmt"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/vec"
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
	file     source.File
	size     int64
	metadata *metadata.FileMetaData
	columns  []column
	blocks   []block
	cursors  *[]part.Shelf[cursor] // for each column; the files of a set share them
}

type rowGroup struct {
	number int
	rows   int64
}

type block struct {
	group       *rowGroup
	first, rows int64
}

// cursor is a decoder that is part of the way through one column of a row group.
type cursor struct {
	input  *part.Reader
	pages  checkedPages
	chunk  file.ColumnChunkReader
	levels []int16
	values any // a slice of the physical type
}

// bytes estimates the memory held. A page is there both as it was stored and decoded.
func (c *cursor) bytes() int64 {
	return int64(c.input.BufferSize()) + 2*int64(c.pages.dictionaryBytes+c.pages.largestBytes)
}

// Open reads the footer of each file.
func Open(ctx context.Context, files []source.File) (*part.Set, error) {
	var cursors []part.Shelf[cursor]
	parts, err := part.OpenAll(ctx, files, func(f source.File) (*part.Part, error) {
		return (&table{file: f, cursors: &cursors}).open(ctx)
	})
	if err != nil {
		return nil, err
	}
	cursors = make([]part.Shelf[cursor], len(parts[0].Columns))
	return &part.Set{Format: Format, Parts: parts}, nil
}

func (t *table) open(ctx context.Context) (opened *part.Part, err error) {
	if t.size, err = t.file.Size(ctx); err != nil {
		return nil, err
	}
	r := part.NewReader(ctx, t.file, t.size, nil)
	err = r.Decode(Format, func() error {
		reader, err := file.NewParquetReader(r)
		if err != nil {
			return err
		}
		t.metadata = reader.MetaData()
		t.metadata.WriterVersion() // which is parsed on first use, without a lock
		opened = t.describe()
		return t.cut(reader.NumRowGroups())
	})
	if err != nil {
		return nil, err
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

// cut divides the row groups into blocks. It stops once there are too many.
func (t *table) cut(groups int) error {
	var total int64
	for number := range groups {
		stored := t.metadata.RowGroups[number]
		group := &rowGroup{number, stored.NumRows}
		count := (group.rows-1)/blockRows + 1
		for _, chunk := range stored.Columns {
			if chunk.MetaData != nil {
				count = max(count, chunk.MetaData.TotalUncompressedSize/blockBytes)
			}
		}
		for first := int64(0); first < group.rows && len(t.blocks) <= limits.TableBlocks; {
			rows := min((group.rows-1)/count+1, group.rows-first)
			t.blocks = append(t.blocks, block{group, first, rows})
			first += rows
		}
		total += max(0, group.rows)
	}
	if total != t.metadata.NumRows {
		return fmt.Errorf("it declares %d rows, but its row groups have %d", t.metadata.NumRows, total)
	}
	return nil
}

func (t *table) read(ctx context.Context, number, index int, dst *vec.Vector, clock *meter.Clock) error {
	b, column, shelf := t.blocks[number], &t.columns[index], &(*t.cursors)[index]
	c, at := shelf.TakeBefore(part.Place{Sequence: b.group, Position: b.first})
	if c == nil {
		c = &cursor{input: part.NewReader(ctx, t.file, t.size, clock)}
	}
	c.input.Bind(ctx, clock)
	dst.Reset(column.typ, int(b.rows))
	err := c.input.Decode(Format, func() error {
		if c.chunk == nil {
			if err := t.start(c, b.group.number, column.leaf); err != nil {
				return err
			}
		}
		return column.decode(c, b.first-at, dst)
	})
	if err != nil {
		return err
	}
	if next := b.first + b.rows; next < b.group.rows && !c.input.Failed() {
		shelf.Put(ctx, part.Place{Sequence: b.group, Position: next}, c, c.bytes())
	}
	if column.unit != 0 {
		return arrowconv.ToMicros(dst, column.unit)
	}
	return nil
}

func (t *table) start(c *cursor, group, leaf int) error {
	properties := pq.NewReaderProperties(new(part.Allocator))
	properties.BufferedStreamEnabled, properties.BufferSize = true, int64(c.input.BufferSize())
	properties.MaxCompressedPageSize, properties.MaxUncompressedPageSize = t.size, limits.ChunkBytes
	reader, err := file.NewParquetReader(c.input, file.WithMetadata(t.metadata), file.WithReadProps(properties))
	if err != nil {
		return err
	}
	c.pages.PageReader, err = reader.RowGroup(group).GetColumnPageReader(leaf)
	if err == nil {
		//nolint:staticcheck // Nothing else lets the pages be checked, and the pool is the one that it needs.
		c.chunk = file.NewColumnReader(t.metadata.Schema.Column(leaf), &c.pages, properties.Allocator(), reader.BufferPool())
	}
	return err
}

// checkedPages stops at a dictionary that declares more values than it has bytes, before memory is taken for them.
type checkedPages struct {
	file.PageReader
	err error

	dictionaryBytes, largestBytes int // of the pages so far
}

func (p *checkedPages) Next() bool {
	if !p.PageReader.Next() {
		return false
	}
	size := len(p.Page().Data())
	if page, ok := p.Page().(*file.DictionaryPage); !ok {
		p.largestBytes = max(p.largestBytes, size)
	} else if p.dictionaryBytes = size; int(page.NumValues()) > size {
		p.err = fmt.Errorf("a dictionary of %d bytes declares %d values", size, page.NumValues())
	}
	return p.err == nil
}

func (p *checkedPages) Err() error { return cmp.Or(p.err, p.PageReader.Err()) }
