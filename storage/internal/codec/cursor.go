package codec

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/blosc"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	smallBuffer = 64 << 10
	// A chunk larger than trustedBytes gets its buffer in steps, as its data proves to need it.
	trustedBytes = 128 << 20
	growth       = 4
	// deflateRatio is the most that deflate can expand by. A size within it is believed, since steps leave their garbage.
	deflateRatio = 1032
)

// Bytes is a format.Encoded that is already in memory.
type Bytes []byte

// Size returns the number of bytes.
func (b Bytes) Size() int64 { return int64(len(b)) }

// Slice returns a view of n bytes from an offset.
func (b Bytes) Slice(offset int64, n int, _ []byte) ([]byte, error) {
	if offset < 0 || n < 0 || offset > b.Size()-int64(n) {
		return nil, fault.New(fault.ErrCorrupt, "%d bytes at offset %d lie outside a chunk of %d bytes", n, offset, len(b))
	}
	return b[offset:][:n], nil
}

type cursor struct {
	chain *Chain
	clock *meter.Clock

	src         format.Encoded // what the lazy steps read: the stored chunk, or data
	data        Bytes          // what the whole steps decoded
	held, spare pool.Buffer    // data is in held
	decoded     bool           // data is the cursor's own, and not a view of the stored chunk
	blosc       blosc.Reader
	planes      shuffle.Planes
	spans       []byte // of text, in spare
}

var cursors sync.Pool

// Open begins decoding one chunk.
func (c *Chain) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	cur, ok := cursors.Get().(*cursor)
	if !ok {
		cur = new(cursor)
	}
	cur.chain, cur.clock, cur.src, cur.decoded = c, clock, src, false
	if err := cur.open(ctx); err != nil {
		cur.Close()
		return nil, err
	}
	return cur, nil
}

func (c *cursor) open(ctx context.Context) error {
	chain := c.chain
	if stored := c.src.Size(); chain.storedSize != Varies && stored != int64(chain.storedSize) {
		return fault.New(fault.ErrCorrupt, "the chunk has %d bytes, but its shape and type need %d", stored, chain.storedSize)
	}
	if !chain.Seekable() {
		if err := c.decodeWhole(ctx); err != nil {
			return err
		}
	}
	switch {
	case chain.cellSize == 0:
		return c.indexText()
	case chain.shuffle > 0:
		c.planes.Split(c.data, chain.shuffle)
	case chain.blosc != nil:
		if err := c.blosc.Open(c.src); err != nil {
			return err
		}
		return chain.blosc.checkSize(c.blosc.Len())
	}
	return nil
}

// decodeWhole reads the chunk and undoes the steps that need all of it.
func (c *cursor) decodeWhole(ctx context.Context) (err error) {
	stored := c.src.Size()
	if stored > maxBytes {
		return fault.New(fault.ErrLimit, "a stored chunk of %d bytes is over the limit of %d", stored, maxBytes)
	}
	if c.data, err = c.src.Slice(0, int(stored), c.held.Take(int(stored))); err != nil {
		return err
	}
	for i := range c.chain.whole {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.undo(&c.chain.whole[i]); err != nil {
			return err
		}
	}
	c.spare.Release()
	c.src = &c.data
	if c.chain.blosc == nil {
		c.count(len(c.data))
	}
	return nil
}

// undo replaces c.data with what it decodes to.
func (c *cursor) undo(s *step) (err error) {
	defer c.clock.Switch(c.clock.SwitchCodec(s.Name()))
	if sum, ok := s.Stage.(checksum); ok {
		c.data, err = sum.verify(c.data)
	} else if s.worksInPlace(c.decoded) {
		_, err = s.Decode(c.data, c.data) // in place, while it is in the cache
	} else {
		c.data, err = s.decode(&c.spare, c.data)
		c.held, c.spare, c.decoded = c.spare, c.held, true
	}
	if err != nil {
		return err
	}
	return s.checkSize(len(c.data))
}

// decode runs the stage into buf, with more room each time that it runs out.
func (s *step) decode(buf *pool.Buffer, src []byte) ([]byte, error) {
	room := trustedBytes
	if s.size == Varies {
		room = smallBuffer
	} else if s.size/deflateRatio <= len(src) {
		room = s.limit
	}
	for room = max(room, 2*growth*min(len(src), maxBytes/growth)); ; room *= growth {
		dst := buf.Take(min(room, s.limit))
		n, err := s.Decode(dst, src)
		switch {
		case err == nil:
			return dst[:n], nil
		case !errors.Is(err, io.ErrShortBuffer):
			return nil, classify(s.Name(), err)
		case len(dst) < s.limit:
		case s.limit == maxBytes:
			return nil, fault.New(fault.ErrLimit, "the %s data decodes to more than the limit of %d bytes", s.Name(), maxBytes)
		default:
			return nil, fault.New(fault.ErrCorrupt, "the %s data decodes to more than the %d bytes that the chunk's shape allows", s.Name(), s.limit)
		}
	}
}

func (s *step) checkSize(n int) error {
	if s.size != Varies && n != s.size {
		return fault.New(fault.ErrCorrupt, "the %s data decodes to %d bytes, but the chunk's shape and type need %d", s.Name(), n, s.size)
	}
	return nil
}

// classify makes a library's error a fault.ErrCorrupt.
func classify(codec string, err error) error {
	for _, kind := range []error{fault.ErrCorrupt, fault.ErrUnsupported, fault.ErrLimit, fault.ErrInternal} {
		if errors.Is(err, kind) {
			return err
		}
	}
	return fault.New(fault.ErrCorrupt, "damaged %s data: %v", codec, err)
}

func (c *cursor) count(decoded int) {
	if c.clock != nil {
		c.clock.BytesDecoded += int64(decoded)
	}
}

func (c *cursor) checkRange(first, n int, text bool) error {
	if first < 0 || n < 0 || first > c.chain.cells-n || text != (c.chain.cellSize == 0) {
		return fault.New(fault.ErrInternal, "internal error: bad read of %d cells at %d, in a chunk of %d cells of size %d",
			n, first, c.chain.cells, c.chain.cellSize)
	}
	return nil
}

// Cells returns n cells from the one numbered first.
func (c *cursor) Cells(first, n int, buf []byte) (cells []byte, err error) {
	if err := c.checkRange(first, n, false); err != nil {
		return nil, err
	}
	chain := c.chain
	offset, size := first*chain.cellSize, n*chain.cellSize
	switch {
	case chain.blosc != nil:
		defer c.clock.Switch(c.clock.SwitchCodec(c.blosc.Name()))
		var decoded int
		cells, decoded, err = c.blosc.Read(offset, size, buf)
		c.count(decoded)
	case chain.shuffle > 0:
		defer c.clock.Switch(c.clock.SwitchCodec(shuffleName))
		cells = buf[:size]
		c.planes.Read(cells, offset)
	default:
		cells, err = c.src.Slice(int64(offset), size, buf)
		if chain.Seekable() {
			c.count(size)
		}
	}
	if err != nil || chain.swap == 0 {
		return cells, err
	}
	if chain.blosc == nil && chain.shuffle == 0 {
		defer c.clock.Switch(c.clock.Switch(meter.Convert))
	}
	shuffle.Swap(buf[:size], cells, chain.swap)
	return buf[:size], nil
}

// Close returns the cursor and its buffers for reuse.
func (c *cursor) Close() {
	if c.chain == nil {
		return
	}
	c.chain, c.clock, c.src, c.data, c.spans = nil, nil, nil, nil, nil
	c.blosc.Close()
	c.planes.Reset()
	c.held.Release()
	c.spare.Release()
	cursors.Put(c)
}
