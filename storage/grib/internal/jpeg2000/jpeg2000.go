// Package jpeg2000 decodes what GRIB uses of JPEG 2000 (ITU-T T.800): a code stream
// of one unsigned component, with the reversible wavelet. The rest is refused by name.
//
// An image is cut into tiles, a tile into the bands of its wavelet transform, and a band into blocks,
// which are coded alone, a plane of bits at a time. Packets carry the blocks' bytes.
package jpeg2000

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
)

// The second bytes of markers.
const (
	markSize                  = 0x51
	markCoding                = 0x52
	markComponentCoding       = 0x53
	markQuantisation          = 0x5c
	markComponentQuantisation = 0x5d
	markRegion                = 0x5e
	markOrderChange           = 0x5f
	markPackedHeaders         = 0x60
	markPackedTileHeaders     = 0x61
	markTile                  = 0x90
	markData                  = 0x93
	markEnd                   = 0xd9
)

// area is a rectangle, without its upper ends.
type area struct{ x0, y0, x1, y1 int64 }

func (a area) empty() bool { return a.x0 >= a.x1 || a.y0 >= a.y1 }

func (a area) within(b area) area {
	return area{max(a.x0, b.x0), max(a.y0, b.y0), min(a.x1, b.x1), min(a.y1, b.y1)}
}

// reduced returns the area of the samples that are left when every 2^level-th is kept, from an offset.
func (a area) reduced(level int, dx, dy int64) area {
	up := int64(1)<<level - 1
	return area{(a.x0 - dx + up) >> level, (a.y0 - dy + up) >> level, (a.x1 - dx + up) >> level, (a.y1 - dy + up) >> level}
}

// cells returns the numbers of the cells of 2^w by 2^h that the area touches.
func (a area) cells(w, h int) area {
	if a.empty() {
		return area{}
	}
	return area{a.x0 >> w, a.y0 >> h, (a.x1-1)>>w + 1, (a.y1-1)>>h + 1}
}

func cell(x, y int64, w, h int) area { return area{x << w, y << h, (x + 1) << w, (y + 1) << h} }

// image holds each coefficient where the sample at its place will be, so that the wavelet is undone in place.
type image struct {
	area
	samples []int32
}

func (m *image) index(x, y int64) int { return int((y-m.y0)*(m.x1-m.x0) + x - m.x0) }

// header is the segments that apply to a tile.
type header struct {
	size, coding, quantisation octets.Section
	// The component's own settings, which take the place of those above.
	ownCoding, ownQuantisation octets.Section
}

type tile struct {
	header
	data []byte
}

func unsupported(what string) error {
	return fault.New(fault.ErrUnsupported, "JPEG 2000 with %s is not supported", what)
}

// Decode fills dst with an image's samples, row by row.
func Decode(ctx context.Context, dst []uint32, data []byte) error {
	start := bytes.Index(data, []byte{0xff, 0x4f, 0xff, markSize}) // the boxes of a JP2 file may come first
	if start < 0 {
		return errors.New("it has no code stream")
	}
	var main header
	data, err := main.read(data[start+2:], markTile)
	if err != nil {
		return err
	}
	s := main.size
	m := &image{area{s.Uint(11, 4), s.Uint(15, 4), s.Uint(3, 4), s.Uint(7, 4)}, unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst))}
	width, height, left, top, depth := s.Uint(19, 4), s.Uint(23, 4), s.Uint(27, 4), s.Uint(31, 4), s.Byte(37)+1
	switch {
	case m.empty() || uint64(m.x1-m.x0)*uint64(m.y1-m.y0) != uint64(len(dst)):
		return fmt.Errorf("an image of %d by %d is not %d values", m.x1-m.x0, m.y1-m.y0, len(dst))
	case left > m.x0 || top > m.y0 || left+width <= m.x0 || top+height <= m.y0:
		return errors.New("its tiles are impossible")
	case s.Uint(35, 2) != 1 || depth > 31 || s.Byte(38) != 1 || s.Byte(39) != 1:
		return unsupported("several components, or one that is signed, subsampled or over 31 bits")
	}
	across, down := (m.x1-left+width-1)/width, (m.y1-top+height-1)/height
	tiles, err := readTiles(data, main, across*down)
	if err != nil {
		return err
	}
	clear(dst)
	blocks := newBlockDecoder()
	for number, t := range tiles {
		x, y := left+number%across*width, top+number/across*height
		if err := t.decode(ctx, m, m.within(area{x, y, x + width, y + height}), blocks); err != nil {
			return err
		}
	}
	middle := int64(1) << (depth - 1)
	for i, sample := range m.samples {
		dst[i] = uint32(min(max(int64(sample)+middle, 0), 2*middle-1))
	}
	return nil
}

// read takes segments up to a marker, and returns the bytes from that marker on.
func (h *header) read(data []byte, until byte) ([]byte, error) {
	for len(data) >= 2 && data[0] == 0xff {
		if data[1] == until {
			return data, nil
		}
		end := 2 + int(octets.Section(data).Uint(3, 2))
		if end < 4 || end > len(data) {
			break
		}
		switch body := octets.Section(data[4:end]); data[1] {
		case markSize:
			h.size = body
		case markCoding:
			h.coding, h.ownCoding = body, nil
		case markComponentCoding:
			h.ownCoding = body
		case markQuantisation:
			h.quantisation, h.ownQuantisation = body, nil
		case markComponentQuantisation:
			h.ownQuantisation = body
		case markRegion, markOrderChange, markPackedHeaders, markPackedTileHeaders:
			return nil, unsupported("regions of interest, changes of order or packed headers")
		}
		data = data[end:]
	}
	return nil, errors.New("a header is cut short")
}

// readTiles joins the parts of each tile.
func readTiles(data []byte, main header, count int64) (map[int64]*tile, error) {
	const partHeader = 12
	tiles := map[int64]*tile{}
	for data = bytes.TrimSuffix(data, []byte{0xff, markEnd}); bytes.HasPrefix(data, []byte{0xff, markTile}); {
		number, length := octets.Section(data).Uint(5, 2), octets.Section(data).Uint(7, 4)
		if length == 0 {
			length = int64(len(data))
		}
		if number >= count || length < partHeader || length > int64(len(data)) {
			return nil, io.ErrUnexpectedEOF
		}
		if tiles[number] == nil {
			tiles[number] = &tile{header: main}
		}
		t := tiles[number]
		body, err := t.read(data[partHeader:length], markData)
		if err != nil {
			return nil, err
		}
		t.data, data = join(t.data, body[2:]), data[length:]
	}
	if int64(len(tiles)) != count {
		return nil, fmt.Errorf("it has %d of its %d tiles", len(tiles), count)
	}
	return tiles, nil
}

// join copies only if there are several pieces.
func join(pieces, next []byte) []byte {
	if len(pieces) == 0 {
		return slices.Clip(next)
	}
	return append(pieces, next...)
}
