package jpeg2000

import (
	"context"
	"math/bits"
	"slices"
)

// What is known about a coefficient: which of its neighbours are significant (not zero so far), and more.
const (
	north uint16 = 1 << iota
	south
	west
	east
	northWest
	northEast
	southWest
	southEast
	northNegative // and so on, each 8 bits above its neighbour's own
	southNegative
	westNegative
	eastNegative
	significant
	negative
	visited // by this plane's first pass
	refined

	neighbours = 0xff
	stripe     = 4 // rows, which are scanned column by column
)

// blockDecoder decodes the planes of code blocks, each in three passes.
type blockDecoder struct {
	arithmetic
	width, height, stride int
	// Both have a border of one cell. A magnitude is doubled, to lie in the middle of what is still possible.
	flags      []uint16
	magnitudes []uint32

	zeroContexts *[256]uint8 // for the block's band
	byBand       [4][256]uint8
	signs        [256]uint8 // a context, and then whether the sign is flipped as the lowest bit
}

func newBlockDecoder() *blockDecoder {
	d := new(blockDecoder)
	for i := range uint16(256) {
		count := func(mask uint16) int { return bits.OnesCount16(i & mask) }
		across, down, diagonal := count(west|east), count(north|south), count(northWest|northEast|southWest|southEast)
		d.byBand[0][i], d.byBand[1][i] = zeroContext(across, down, diagonal), zeroContext(down, across, diagonal)
		d.byBand[2][i] = d.byBand[0][i]
		d.byBand[3][i] = [...]uint8{0, 1, 2, 3, 4, 5, 6, 7, 7, 8, 8, 8}[3*min(diagonal, 3)+min(across+down, 2)]

		// Here the high half of i says which of the four nearest are negative.
		lean := func(mask uint16) int { return min(max(count(mask)-2*count(mask<<4), -1), 1) }
		vote := 3*lean(west|east) + lean(north|south)
		if d.signs[i] = uint8(signContexts+max(vote, -vote)) << 1; vote < 0 {
			d.signs[i]++
		}
	}
	return d
}

// zeroContext is table D.1, by the significant neighbours along a band's low-pass direction, along the other, and at the corners.
func zeroContext(along, other, diagonal int) uint8 {
	switch {
	case along == 2:
		return 8
	case along == 1 && other > 0:
		return 7
	case along == 1:
		return uint8(5 + min(diagonal, 1))
	case other > 0:
		return uint8(2 + other)
	default:
		return uint8(min(diagonal, 2))
	}
}

func (d *blockDecoder) decodePrecinct(ctx context.Context, m *image, p precinct) error {
	for _, part := range p {
		d.zeroContexts = &d.byBand[part.highX+2*part.highY]
		for i := range part.blocks {
			if b := &part.blocks[i]; b.passes > 0 {
				d.decodeBlock(b)
				d.store(m, b, part.band)
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *blockDecoder) decodeBlock(b *block) {
	d.width, d.height = int(b.x1-b.x0), int(b.y1-b.y0)
	d.stride = d.width + 2
	cells := d.stride * (d.height + 2)
	d.flags, d.magnitudes = slices.Grow(d.flags[:0], cells)[:cells], slices.Grow(d.magnitudes[:0], cells)[:cells]
	clear(d.flags)
	clear(d.magnitudes)
	d.start(b.data)
	for pass := 2; pass < b.passes+2; pass++ { // the first plane has only the last pass
		bit := uint32(1) << (b.planes - 1 - pass/3)
		for y := 0; y < d.height; y += stripe {
			switch first, rows := (y+1)*d.stride+1, min(stripe, d.height-y); pass % 3 {
			case 0:
				d.propagate(first, rows, bit)
			case 1:
				d.refine(first, rows, bit)
			default:
				d.cleanUp(first, rows, bit)
			}
		}
	}
}

func (d *blockDecoder) store(m *image, b *block, band *band) {
	dx, dy := band.offset()
	for y := range d.height {
		to, from := m.index(b.x0<<band.level+dx, (b.y0+int64(y))<<band.level+dy), (y+1)*d.stride+1
		for x, magnitude := range d.magnitudes[from : from+d.width] {
			value := int32(magnitude >> 1)
			if d.flags[from+x]&negative != 0 {
				value = -value
			}
			m.samples[to+x<<band.level] = value
		}
	}
}

// propagate decodes a bit of the coefficients that are zero so far, but lie beside one that is not.
func (d *blockDecoder) propagate(first, rows int, bit uint32) {
	flags, stride := d.flags, d.stride
	for top := first; top < first+d.width; top++ {
		for i, end := top, top+rows*stride; i < end; i += stride {
			if f := flags[i]; f&significant == 0 && f&neighbours != 0 {
				flags[i] |= visited
				if d.decode(d.zeroContexts[uint8(f)]) == 1 {
					d.signify(i, bit)
				}
			}
		}
	}
}

// refine decodes a bit of those that were significant before this plane.
func (d *blockDecoder) refine(first, rows int, bit uint32) {
	flags, stride := d.flags, d.stride
	for top := first; top < first+d.width; top++ {
		for i, end := top, top+rows*stride; i < end; i += stride {
			f := flags[i]
			if f&(significant|visited) != significant {
				continue
			}
			context := uint8(refineContexts + 2)
			if f&refined == 0 {
				context = refineContexts + uint8(min(f&neighbours, 1))
			}
			flags[i] |= refined
			d.magnitudes[i] += 2*bit*uint32(d.decode(context)) - bit
		}
	}
}

// cleanUp decodes a bit of all the rest. A quiet column of a stripe takes one symbol if it stays zero.
func (d *blockDecoder) cleanUp(first, rows int, bit uint32) {
	flags, stride := d.flags, d.stride
	for top := first; top < first+d.width; top++ {
		i := top
		if rows == stripe && flags[i]|flags[i+stride]|flags[i+2*stride]|flags[i+3*stride] == 0 {
			if d.decode(runContext) == 0 {
				continue
			}
			i += 2 * stride * int(d.decode(evenContext))
			i += stride * int(d.decode(evenContext))
			d.signify(i, bit)
			i += stride
		}
		for end := top + rows*stride; i < end; i += stride {
			f := flags[i]
			flags[i] &^= visited
			if f&(significant|visited) == 0 && d.decode(d.zeroContexts[uint8(f)]) == 1 {
				d.signify(i, bit)
			}
		}
	}
}

// signify decodes the sign of a coefficient whose first bit has come, and tells its neighbours.
func (d *blockDecoder) signify(i int, bit uint32) {
	above, row, below := d.flags[i-d.stride-1:][:3], d.flags[i-1:][:3], d.flags[i+d.stride-1:][:3]
	sign := d.signs[uint8(row[1]&0x0f|row[1]>>4&0xf0)]
	minus := -uint16(d.decode(sign>>1) ^ sign&1)
	d.magnitudes[i] = 3 * bit
	above[0] |= southEast
	above[1] |= south | southNegative&minus
	above[2] |= southWest
	row[0] |= east | eastNegative&minus
	row[1] |= significant | negative&minus
	row[2] |= west | westNegative&minus
	below[0] |= northEast
	below[1] |= north | northNegative&minus
	below[2] |= northWest
}
