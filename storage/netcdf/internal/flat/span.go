package flat

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	// cheapGap is the widest gap that costs less to read than another read does.
	cheapGap = 4 << 10
	// gatherBytes bounds one read of records with their gaps, to stay in cache.
	gatherBytes = 128 << 10
)

// spanDecoder reads a chunk from the range that spans it, where slabs of
// cells may be apart, and where the last chunk has fewer of them:
//
//	| slab | gap | slab | gap | slab |
//	|<- stride ->|
type spanDecoder struct {
	format.Decoder
	size, slab, stride int64
}

func (d *spanDecoder) Open(ctx context.Context, src format.Encoded, clock *meter.Clock) (format.Cursor, error) {
	if d.slab != d.stride || src.Size() != d.size {
		stored := ((src.Size()-d.slab)/d.stride + 1) * d.slab
		src = &gapless{layout: d, span: src, stored: stored}
	}
	return d.Decoder.Open(ctx, src, clock)
}

// gapless is a span's slabs side by side. Cells past the array's edge are zeros.
type gapless struct {
	layout  *spanDecoder
	span    format.Encoded
	stored  int64
	scratch []byte
}

func (g *gapless) Size() int64 { return g.layout.size }

func (g *gapless) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	if offset < 0 || n < 0 || int64(n) > g.Size()-offset {
		return nil, fault.New(fault.ErrInternal, "%d bytes at %d are outside a chunk of %d", n, offset, g.Size())
	}
	if g.layout.slab == g.layout.stride && offset+int64(n) <= g.stored {
		return g.span.Slice(offset, n, buf)
	}
	buf = buf[:n]
	inside := max(0, min(int64(n), g.stored-offset))
	clear(buf[inside:])
	for dst := buf[:inside]; len(dst) > 0; {
		filled, err := g.gather(dst, offset)
		if err != nil {
			return nil, err
		}
		dst, offset = dst[filled:], offset+filled
	}
	return buf, nil
}

// gather fills as much of dst as one read should, and returns how much that was.
func (g *gapless) gather(dst []byte, offset int64) (int64, error) {
	slab, stride := g.layout.slab, g.layout.stride
	position := func(offset int64) int64 { return offset/slab*stride + offset%slab }
	slabs := int64(1)
	if stride-slab <= cheapGap {
		slabs = max(1, gatherBytes/stride)
	}
	dst = dst[:min(int64(len(dst)), slabs*slab-offset%slab)]
	start := position(offset)
	length := int(position(offset+int64(len(dst))-1) + 1 - start)
	if length == len(dst) {
		data, err := g.span.Slice(start, length, dst)
		if err == nil && &data[0] != &dst[0] {
			copy(dst, data)
		}
		return int64(length), err
	}
	if len(g.scratch) < length {
		g.scratch = make([]byte, length)
	}
	data, err := g.span.Slice(start, length, g.scratch[:length])
	if err != nil {
		return 0, err
	}
	filled := copy(dst, data[:slab-offset%slab])
	for at := stride - offset%slab; filled < len(dst); at += stride {
		filled += copy(dst[filled:], data[at:min(at+slab, int64(length))])
	}
	return int64(filled), nil
}
