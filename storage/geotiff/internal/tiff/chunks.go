package tiff

import (
	"context"
	"fmt"

	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// locator finds the chunks of one band.
type locator struct {
	*Image
	band int
}

// block returns the number of a chunk's block, and the chunk's first row in it.
func (l locator) block(index []int) (number int64, row int) {
	top := index[0] * l.chunkHeight
	return (int64(l.band/l.samples)*int64(l.down)+int64(top/l.blockHeight))*int64(l.across) + int64(index[1]), top % l.blockHeight
}

func (l locator) Key(index []int) string {
	number, _ := l.block(index)
	if l.tiled {
		return fmt.Sprint("tile ", number)
	}
	return fmt.Sprint("strip ", number)
}

func (l locator) Locate(ctx context.Context, index []int) (none format.Chunk, _ error) {
	number, row := l.block(index)
	length, err := l.item(ctx, l.lengths, number)
	if err != nil || length == 0 {
		return format.Chunk{Absent: err == nil}, err
	}
	offset, err := l.item(ctx, l.offsets, number)
	if err != nil {
		return none, err
	}
	d, rows := &decoder{l, l.full, index[0]*l.across + index[1]}, min(l.chunkHeight, l.Height-index[0]*l.chunkHeight)
	if rows < l.chunkHeight {
		d.chain = l.bottom
	}
	if offset <= 0 || l.compressor == nil && length < int64(row+rows)*l.rowBytes {
		return none, l.file.Damaged("a block of %d rows has %d bytes at offset %d", row+rows, uint64(length), uint64(offset))
	}
	if l.compressor == nil {
		offset, length = offset+int64(row)*l.rowBytes, int64(rows)*l.rowBytes
	}
	if err := l.file.holds(offset, length); err != nil {
		return none, err
	}
	return format.Chunk{File: l.file.source, Offset: offset, Length: length, Decoder: d}, nil
}

// item reads one number of an index.
func (m *Image) item(ctx context.Context, index entry, number int64) (int64, error) {
	size := sizeOfType(index.kind)
	data, err := m.file.read(ctx, index.at+number*size, size)
	if err != nil {
		return 0, err
	}
	return m.file.offset(data), nil
}

// blockCacheBytes is the room for the chunks that hold several bands, which would otherwise be decoded once for each.
const blockCacheBytes = 24 << 20

type blockCache = cache.Space[blockKey, []byte]

type blockKey struct {
	image *Image
	chunk int
}

// decoder decodes one band of one chunk.
type decoder struct {
	locator
	chain *codec.Chain
	chunk int
}

// Needs leaves out a chunk of several bands, which is charged to the cache.
func (d *decoder) Needs(stored int64) format.Needs {
	needs := d.chain.Needs(stored)
	if d.samples == 1 {
		return needs
	}
	if !needs.Lends {
		needs.Scratch += int64(d.bandBytes() * d.samples)
	}
	return format.Needs{Whole: true, Scratch: needs.Scratch}
}

func (d *decoder) bandBytes() int { return d.chunkHeight * d.blockWidth * d.element.Size }

func (d *decoder) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	if size := int64(d.chunkHeight) * d.rowBytes; d.compressor == nil && src.Size() < size {
		src = extended{src, size}
	}
	if d.samples == 1 {
		return d.chain.Open(ctx, src, clock)
	}
	size := d.bandBytes()
	h, err := d.file.blocks.Acquire(ctx, blockKey{d.Image, d.chunk}, clock, func(h *cache.Handle[[]byte]) error {
		if err := h.Charge(int64(size*d.samples), "the bands of a block of "+d.file.Name()); err != nil {
			return err
		}
		cursor, err := d.chain.Open(ctx, src, clock)
		if err != nil {
			return err
		}
		cells, free, err := format.AllCells(cursor, d.chain.Needs(src.Size()), size*d.samples/d.element.Size, d.element.Size)
		h.Value = cells
		h.OnDrop(free)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &bandCursor{h, h.Value[d.band*size:][:size], d.element.Size}, nil
}

// bandCursor is one band of a chunk in the cache.
type bandCursor struct {
	block *cache.Handle[[]byte]
	cells []byte
	size  int
}

// Cells gives no view: a reader would keep the cursor for it, and close that under the cache's lock.
func (c *bandCursor) Cells(first, n int, buf []byte) ([]byte, error) {
	return append(buf[:0], c.cells[first*c.size:][:n*c.size]...), nil
}

func (*bandCursor) Strings(int, int) ([]string, error) { return nil, unsupported("a band has no text") }

func (c *bandCursor) Close() { c.block.Release() }

// extended is uncompressed rows, followed by zeros in place of those below the image.
type extended struct {
	format.Encoded
	size int64
}

func (e extended) Size() int64 { return e.size }

func (e extended) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	stored := e.Encoded.Size()
	have := int(max(0, min(int64(n), stored-offset)))
	data, err := e.Encoded.Slice(min(offset, stored), have, buf)
	if err != nil || have == n {
		return data, err
	}
	clear(buf[copy(buf, data):n])
	return buf[:n], nil
}
