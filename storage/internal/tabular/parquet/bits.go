package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShort = errors.New("a page has fewer values than it declares")

// packed is integers of one width, up to 64 bits, from the low bits of each byte to the high.
type packed struct {
	data       []byte
	bit, width uint
}

// next returns the next integer. Past the end of the data, bits are 0.
func (p *packed) next() uint64 {
	at, shift := p.bit/8, p.bit%8
	p.bit += p.width
	window := p.data[min(at, uint(len(p.data))):]
	if len(window) < 9 {
		var padded [9]byte
		copy(padded[:], window)
		window = padded[:]
	}
	return (binary.LittleEndian.Uint64(window)>>shift | uint64(window[8])<<(64-shift)) & (1<<p.width - 1)
}

// unpack fills dst with integers of up to 32 bits.
func (p *packed) unpack(dst []uint32) {
	data, bit, width, mask := p.data, p.bit, p.width&63, uint32(1)<<p.width-1
	// A word holds 57 bits or more, wherever in a byte they start.
	for ; width <= 14 && len(dst) >= 4 && bit/8+8 <= uint(len(data)); dst, bit = dst[4:], bit+4*width {
		word := binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
		dst[0], dst[1] = uint32(word)&mask, uint32(word>>width)&mask
		word >>= 2 * width & 63
		dst[2], dst[3] = uint32(word)&mask, uint32(word>>width)&mask
	}
	for ; len(dst) > 0 && bit/8+8 <= uint(len(data)); dst, bit = dst[1:], bit+width {
		dst[0] = uint32(binary.LittleEndian.Uint64(data[bit/8:])>>(bit%8)) & mask
	}
	p.bit = bit
	for i := range dst {
		dst[i] = uint32(p.next())
	}
}

// runs decodes the hybrid of run lengths and bit packing, in which levels, Booleans and a dictionary's numbers are stored.
// Each run is one of
//
//	| 2 × count, varint | the value, in whole bytes |
//	| 2 × count/8 + 1, varint | the values, packed |
type runs struct {
	rest  []byte
	width uint

	left     int // of the current run
	repeated bool
	value    uint32
	packed   packed
}

// bitsAsRuns presents packed bits as one run.
func bitsAsRuns(data []byte) runs {
	return runs{width: 1, left: 8 * len(data), packed: packed{data: data, width: 1}}
}

func (r *runs) advance() error {
	for r.left == 0 {
		header, n := binary.Uvarint(r.rest)
		if n <= 0 || header>>32 != 0 {
			return errShort
		}
		body, size := r.rest[n:], int(r.width+7)/8
		r.left, r.repeated, r.packed = int(header/2), header%2 == 0, packed{data: body, width: r.width}
		if r.repeated {
			if size > len(body) {
				return errShort
			}
			var value [4]byte
			copy(value[:], body[:size])
			r.value = binary.LittleEndian.Uint32(value[:])
		} else {
			size, r.left = r.left*int(r.width), r.left*8
			if size > len(body) { // some writers do not pad the last run
				size, r.left = len(body), 8*len(body)/int(r.width)
			}
		}
		r.rest = body[size:]
	}
	return nil
}

// skipRepeats passes over the next n values if one run shows that they all equal a value.
func (r *runs) skipRepeats(value uint32, n int) bool {
	if r.advance() != nil || !r.repeated || r.value != value || r.left < n {
		return false
	}
	r.left -= n
	return true
}

func (r *runs) read(dst []uint32) error {
	for len(dst) > 0 {
		if err := r.advance(); err != nil {
			return err
		}
		run := dst[:min(r.left, len(dst))]
		if r.repeated {
			for i := range run {
				run[i] = r.value
			}
		} else {
			r.packed.unpack(run)
		}
		r.left, dst = r.left-len(run), dst[len(run):]
	}
	return nil
}

// deltas decodes DELTA_BINARY_PACKED. All but the widths and the packed bits are varints.
//
//	| values in a block | miniblocks in a block | count | the first value | blocks… |
//	a block: | the least delta | a width for each miniblock | each miniblock's deltas less the least, packed |
type deltas struct {
	rest             []byte
	miniblocks, each int
	unread           int // values, after the current miniblock's

	widths      []byte // of the block's miniblocks after the current one
	least, last int64
	left        int // of the current miniblock
	packed      packed
}

func newDeltas(data []byte) (*deltas, error) {
	var header [3]int
	for i := range header {
		value, n := binary.Uvarint(data)
		if n <= 0 || value>>31 != 0 {
			return nil, errShort
		}
		header[i], data = int(value), data[n:]
	}
	block, miniblocks, count := header[0], header[1], header[2]
	first, n := binary.Varint(data)
	if n <= 0 || block == 0 || miniblocks == 0 || block%(8*miniblocks) != 0 {
		return nil, fmt.Errorf("a block of %d deltas has %d parts", block, miniblocks)
	}
	// The first value stands as a miniblock of one delta of 0.
	return &deltas{rest: data[n:], miniblocks: miniblocks, each: block / miniblocks, unread: max(0, count-1), left: min(1, count), last: first}, nil
}

func (d *deltas) nextMiniblock() error {
	if d.unread == 0 {
		return errShort
	}
	if len(d.widths) == 0 {
		least, n := binary.Varint(d.rest)
		if n <= 0 || len(d.rest)-n < d.miniblocks {
			return errShort
		}
		d.least, d.widths, d.rest = least, d.rest[n:n+d.miniblocks], d.rest[n+d.miniblocks:]
	}
	width := int(d.widths[0])
	d.left = min(d.each, d.unread)
	if width > 64 || d.left*width > 8*len(d.rest) {
		return errShort
	}
	d.packed = packed{data: d.rest, width: uint(width)}
	d.unread, d.widths, d.rest = d.unread-d.left, d.widths[1:], d.rest[min(d.each*width/8, len(d.rest)):]
	return nil
}

// next returns the next value. One of 32 bits is right in its low half.
func (d *deltas) next() (int64, error) {
	if d.left == 0 {
		if err := d.nextMiniblock(); err != nil {
			return 0, err
		}
	}
	d.left--
	d.last += d.least + int64(d.packed.next())
	return d.last, nil
}

// after returns the bytes that follow the last value.
func (d deltas) after() ([]byte, error) {
	for d.unread > 0 {
		if err := d.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return d.rest, nil
}
