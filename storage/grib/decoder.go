package grib

import (
	"context"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/message"
	"github.com/ravelsql/ravel/storage/grib/internal/packing"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

const cellBytes = 4

// decoder is the format.Decoder of one field, whose chunk starts at an offset of the file.
type decoder struct {
	*message.Field
	start int64
}

func (d decoder) Seekable() bool {
	return d.Stored.Packing.Seekable() && d.Stored.Bitmap.Offset == 0 && d.Grid.Order == 0
}

func (d decoder) Needs(stored int64) format.Needs {
	if d.Seekable() {
		return format.Needs{}
	}
	return wholeField(d.Grid, d.Stored.Packing.Scratch(stored))
}

// wholeField is what decodeWhole needs, given what the packing does.
func wholeField(grid *geometry.Grid, scratch int64) format.Needs {
	if grid.Order&geometry.ByColumns != 0 {
		scratch += cellBytes * int64(grid.Points)
	}
	return format.Needs{Whole: true, Lends: true, Scratch: scratch}
}

func (d decoder) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	c := &cursor{decoder: d, src: src, clock: clock}
	var err error
	if d.Seekable() {
		err = d.checkCount(d.Grid.Points)
	} else {
		err = c.decodeWhole(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// checkCount compares the values that are stored with those that the grid and the bitmap call for.
func (d decoder) checkCount(wanted int) error {
	p := &d.Stored.Packing
	if p.Count >= 0 && p.Count != wanted {
		return fault.New(fault.ErrCorrupt, "the field has %d values for %d points", p.Count, wanted)
	}
	if _, length := p.Span(0, wanted); p.Seekable() && int64(length) > d.Stored.Data.Length {
		return fault.New(fault.ErrCorrupt, "the field has %d bytes of data, but its %d values need %d", d.Stored.Data.Length, wanted, length)
	}
	return nil
}

type cursor struct {
	decoder
	src   format.Encoded
	clock *meter.Clock

	cells        []byte // all of them, unless the field is seekable
	held, packed pool.Buffer
}

func (c *cursor) read(span message.Span, into *pool.Buffer) ([]byte, error) {
	if span.Length > limits.ChunkBytes-1 {
		return nil, fault.New(fault.ErrLimit, "a stored field of %d bytes is over the limit of %d", span.Length, int64(limits.ChunkBytes))
	}
	return c.src.Slice(span.Offset-c.start, int(span.Length), into.Take(int(span.Length)))
}

func (c *cursor) decodeWhole(ctx context.Context) (err error) {
	var mask pool.Buffer
	defer mask.Release()
	defer c.packed.Release()
	var bitmap []byte
	stored, points, present := c.Stored, c.Grid.Points, c.Grid.Points
	if stored.Bitmap.Offset > 0 {
		needed := int64(points+7) / 8
		if stored.Bitmap.Length < needed {
			return fault.New(fault.ErrCorrupt, "the field's bitmap has %d bytes for %d points", stored.Bitmap.Length, points)
		}
		if bitmap, err = c.read(message.Span{Offset: stored.Bitmap.Offset, Length: needed}, &mask); err != nil {
			return err
		}
		present = packing.CountPresent(bitmap, points)
	}
	if err := c.checkCount(present); err != nil {
		return err
	}
	data, err := c.read(stored.Data, &c.packed)
	if err != nil {
		return err
	}
	defer c.clock.Switch(c.clock.SwitchCodec(stored.Packing.Name()))
	c.cells = c.held.Take(cellBytes * points)
	values := floats(c.cells)
	if err := stored.Packing.Unpack(ctx, values[points-present:], data); err != nil {
		return err
	}
	if present < points {
		packing.Spread(values, present, bitmap)
	}
	var room []byte
	if c.Grid.Order&geometry.ByColumns != 0 {
		room = c.packed.Take(len(c.cells))
	}
	c.Grid.Arrange(values, floats(room))
	c.count(points)
	return nil
}

func (c *cursor) count(cells int) {
	if c.clock != nil {
		c.clock.BytesDecoded += int64(cellBytes * cells)
	}
}

func (c *cursor) Cells(first, n int, buf []byte) ([]byte, error) {
	if c.cells != nil {
		return c.cells[cellBytes*first:][:cellBytes*n], nil
	}
	p := &c.Stored.Packing
	offset, length := p.Span(first, n)
	span, err := c.read(message.Span{Offset: c.Stored.Data.Offset + offset, Length: int64(length)}, &c.packed)
	if err != nil {
		return nil, err
	}
	defer c.clock.Switch(c.clock.SwitchCodec(p.Name()))
	p.UnpackFrom(floats(buf[:cellBytes*n]), span, first)
	c.count(n)
	return buf[:cellBytes*n], nil
}

func (c *cursor) Strings(int, int) ([]string, error) {
	return nil, fault.New(fault.ErrInternal, "internal error: a field of GRIB is read as text")
}

func (c *cursor) Close() {
	c.held.Release()
	c.packed.Release()
}

func floats(cells []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)/cellBytes)
}

// indexed is the format.Decoder of a field that an index has described. Its chunk is its whole message.
type indexed struct{ *message.Field }

// Needs allows for any packing, as an index does not name it.
func (d indexed) Needs(stored int64) format.Needs {
	return wholeField(d.Grid, packing.MostScratch(stored))
}

// Open takes nothing on the index's word: the message must turn out to hold that very field.
func (d indexed) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	var held pool.Buffer
	defer held.Release()
	data, err := src.Slice(0, int(src.Size()), held.Take(int(src.Size())))
	if err != nil {
		return nil, err
	}
	const fix = "open the file with the option index = false"
	fields, err := message.NewScanner(&format.Sample{File: source.Memory("it", data), Head: data, Size: src.Size()}).All(ctx)
	if err != nil {
		return nil, fault.New(fault.ErrCorrupt, "the message is damaged, or is not where the index says (%w); to find out, %s", err, fix)
	}
	if d.Ordinal >= len(fields) || !d.describes(fields[d.Ordinal]) {
		return nil, fault.New(fault.ErrCorrupt, "the message does not hold the field that the index describes, or is on another grid than the file's first; %s", fix)
	}
	if fields[0].Message != fields[len(fields)-1].Message {
		return nil, fault.New(fault.ErrCorrupt, "the index leaves out the message after this one; %s", fix)
	}
	if err := fields[d.Ordinal].Unreadable(); err != nil {
		return nil, err
	}
	c := &cursor{decoder: decoder{Field: fields[d.Ordinal]}, src: codec.Bytes(data), clock: clock}
	if err := c.decodeWhole(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (d indexed) describes(f *message.Field) bool {
	return f.Product == d.Product && f.Grid.Key() == d.Grid.Key()
}
