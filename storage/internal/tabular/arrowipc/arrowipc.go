// Package arrowipc reads tables in Arrow's file and stream formats, and from records in memory.
package arrowipc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Format is the format's name for users.
const Format = "Arrow"

// Small batches are gathered into blocks of about this size, and large ones are cut.
const (
	blockRows  = 1 << 16
	blockBytes = 4 << 20
)

// Starts reports whether a file's first bytes are those of an Arrow file or stream.
func Starts(head []byte) bool {
	return bytes.HasPrefix(head, []byte(fileMagic+"\x00\x00")) || bytes.HasPrefix(head, []byte(continuation))
}

type table struct {
	columns  []part.Column
	file     source.File
	size     int64
	isStream bool
	batches  []batch
	blocks   []block
	decoded  *part.Shelf[run]
}

// block is some whole batches, or rows lo to hi of a single one.
type block struct{ first, count, lo, hi int }

// run is the decoded batches of a block, in Go's memory. The columns and the workers that read them share it.
type run = []arrow.RecordBatch

// Open finds the record batches of each file.
func Open(ctx context.Context, files []source.File, kept *cache.Owner) (*part.Set, error) {
	decoded := part.NewShelf[run](kept)
	parts, err := part.OpenAll(ctx, files, func(file source.File) (*part.Part, error) {
		head, size, err := file.ReadHead(ctx, int64(len(continuation)))
		if err != nil {
			return nil, err
		}
		return (&table{file: file, size: size, isStream: string(head) == continuation, decoded: decoded}).open(ctx)
	})
	if err != nil {
		return nil, err
	}
	return &part.Set{Format: Format, Parts: parts}, part.Settle(ctx, parts)
}

func options(allocator *part.Allocator) []ipc.Option {
	return []ipc.Option{
		ipc.WithAllocator(allocator), ipc.WithEnsureNativeEndian(true),
		ipc.WithMetadataSizeLimit(limits.MetadataBytes), ipc.WithBodySizeLimit(limits.ChunkBytes),
	}
}

func (t *table) open(ctx context.Context) (opened *part.Part, err error) {
	r := part.NewReader(ctx, t.file, t.size, nil)
	err = r.Decode(Format, func() error {
		schema, err := t.index(r)
		if err == nil {
			opened = describe(t.file.Name(), schema)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	opened.Read, t.columns = t.read, opened.Columns
	for first := 0; first < len(t.batches); {
		count, rows, size := 0, 0, int64(0)
		for _, b := range t.batches[first:] {
			if size += b.size; count > 0 && (rows+int(b.rows) > blockRows || size > blockBytes) {
				break
			}
			count, rows = count+1, rows+int(b.rows)
		}
		for lo := 0; lo < rows; lo += blockRows {
			hi := min(rows, lo+blockRows)
			t.blocks, opened.Rows = append(t.blocks, block{first, count, lo, hi}), append(opened.Rows, hi-lo)
		}
		if first += count; len(t.blocks) > limits.TableBlocks {
			return nil, fault.New(fault.ErrLimit, "%s declares more than %d blocks of rows", t.file.Name(), limits.TableBlocks)
		}
	}
	return opened, nil
}

func (t *table) index(r *part.Reader) (_ *arrow.Schema, err error) {
	var reader interface{ Schema() *arrow.Schema }
	if t.isStream {
		if t.batches, err = indexStream(r); err == nil {
			reader, err = ipc.NewReader(r, options(new(part.Allocator))...)
		}
	} else if t.batches, err = indexFile(r); err == nil {
		reader, err = ipc.NewFileReader(r, options(new(part.Allocator))...)
	}
	if err != nil {
		return nil, err
	}
	return reader.Schema(), nil
}

func (t *table) read(ctx context.Context, number, column int, dst *vec.Vector, clock *meter.Clock) error {
	b, r := t.blocks[number], part.NewReader(ctx, t.file, t.size, clock)
	records, err := t.records(ctx, r, b, clock)
	if err != nil {
		return err
	}
	return r.Decode(Format, func() error {
		for _, record := range records {
			if err := checkDictionary(record.Column(column).Data()); err != nil {
				return err
			}
		}
		if b.count == 1 {
			return convert(dst, &t.columns[column], records[0].Column(column), b.lo, b.hi)
		}
		var piece vec.Vector
		for i, record := range records {
			if err := convert(&piece, &t.columns[column], record.Column(column), 0, int(t.batches[b.first+i].rows)); err != nil {
				return err
			}
			if i == 0 {
				dst.Reset(piece.Type, 0)
			}
			dst.Append(&piece)
		}
		return nil
	})
}

// records returns a block's batches. The library can only decode each whole, so they must fit in memory.
func (t *table) records(ctx context.Context, r *part.Reader, b block, clock *meter.Clock) (run, error) {
	shared, err := t.decoded.Acquire(ctx, part.Place{Sequence: t, Position: int64(b.first)}, clock, func(h *cache.Handle[*run]) error {
		batches, who := t.batches[b.first:][:b.count], "a record batch of "+t.file.Name()
		var stored int64
		for _, one := range batches {
			stored += one.size
		}
		if err := h.Charge(stored, who); err != nil {
			return err
		}
		allocator := new(part.Allocator)
		h.Value = new(run)
		err := r.Decode(Format, func() (err error) {
			if t.isStream {
				*h.Value, err = decodeStream(r, batches, allocator)
			} else {
				*h.Value, err = decodeFile(r, b, allocator)
			}
			return err
		})
		if err != nil {
			return err
		}
		return h.Charge(max(0, allocator.Taken.Load()-stored), who)
	})
	if err != nil {
		return nil, err
	}
	defer shared.Release()
	return *shared.Value, nil
}

func decodeFile(r *part.Reader, b block, allocator *part.Allocator) ([]arrow.RecordBatch, error) {
	reader, err := ipc.NewFileReader(r, options(allocator)...)
	if err != nil {
		return nil, err
	}
	records := make([]arrow.RecordBatch, b.count)
	for i := range records {
		if records[i], err = reader.RecordBatchAt(b.first + i); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// decodeStream gives the library a shorter stream: what the first batch needs, then all up to the end of the last.
func decodeStream(r *part.Reader, batches []batch, allocator *part.Allocator) ([]arrow.RecordBatch, error) {
	first, last := batches[0], batches[len(batches)-1]
	var pieces []io.Reader
	for _, m := range append(slices.Clone(first.needs), message{offset: first.offset, size: last.offset + last.size - first.offset}) {
		pieces = append(pieces, io.NewSectionReader(r, m.offset, m.size))
	}
	reader, err := ipc.NewReader(io.MultiReader(pieces...), options(allocator)...)
	if err != nil {
		return nil, err
	}
	var records []arrow.RecordBatch
	for reader.Next() {
		reader.RecordBatch().Retain()
		records = append(records, reader.RecordBatch())
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	if len(records) != len(batches) {
		return nil, fmt.Errorf("%d record batches are missing after offset %d", len(batches)-len(records), first.offset)
	}
	return records, nil
}
