package netcdf4

import (
	"bytes"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// cursorWrapper changes what a cursor gives.
type cursorWrapper func(ctx context.Context, stored format.Cursor, clock *meter.Clock) format.Cursor

type wrappedDecoder struct {
	format.Decoder
	wrap cursorWrapper
}

func (d *wrappedDecoder) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	stored, err := d.Decoder.Open(ctx, src, clock)
	if err != nil {
		return nil, err
	}
	return d.wrap(ctx, stored, clock), nil
}

type wrappedLocator struct {
	format.Locator
	wrap cursorWrapper
}

// withCursor wraps the cursor of every chunk.
func withCursor(chunks format.Locator, wrap cursorWrapper) format.Locator {
	return &wrappedLocator{chunks, wrap}
}

func (l *wrappedLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	chunk, err := l.Locator.Locate(ctx, index)
	if err == nil && !chunk.Absent {
		chunk.Decoder = &wrappedDecoder{chunk.Decoder, l.wrap}
	}
	return chunk, err
}

// heapCursor reads text whose cells point into the file's global heap.
type heapCursor struct {
	format.Cursor
	ctx      context.Context
	clock    *meter.Clock
	objects  *hdf5.File
	cellSize int
	pointers []byte
}

func (f *File) heapStrings(cellSize int) cursorWrapper {
	return func(ctx context.Context, stored format.Cursor, clock *meter.Clock) format.Cursor {
		return &heapCursor{Cursor: stored, ctx: ctx, clock: clock, objects: f.objects, cellSize: cellSize}
	}
}

func (c *heapCursor) Strings(first, n int) ([]string, error) {
	c.pointers = slices.Grow(c.pointers, n*c.cellSize)
	pointers, err := c.Cells(first, n, c.pointers[:n*c.cellSize])
	if err != nil {
		return nil, err
	}
	defer c.clock.Switch(c.clock.Switch(meter.Read))
	return c.objects.Reader(c.ctx).Strings(pointers)
}

// terminatedCursor clears what C programs leave in a fixed-width string after its NUL.
type terminatedCursor struct {
	format.Cursor
	cellSize int
}

func terminatedStrings(cellSize int) cursorWrapper {
	return func(_ context.Context, stored format.Cursor, _ *meter.Clock) format.Cursor {
		return terminatedCursor{stored, cellSize}
	}
}

func (c terminatedCursor) Cells(first, n int, buf []byte) ([]byte, error) {
	cells, err := c.Cursor.Cells(first, n, buf)
	if err != nil {
		return nil, err
	}
	buf = append(buf[:0], cells...)
	for cell := range slices.Chunk(buf, c.cellSize) {
		if end := bytes.IndexByte(cell, 0); end >= 0 {
			clear(cell[end:])
		}
	}
	return buf, nil
}
