// Package shuffle undoes the rearrangements of bytes and bits that make numbers
// compress well, and swaps byte order.
//
// The byte shuffle stores the first byte of every cell, then every second byte,
// and so on. Bytes past the last whole cell follow unchanged:
//
//	a0 a1 b0 b1 c0 c1 x   is stored as   a0 b0 c0 | a1 b1 c1 | x
//	                                     plane 0    plane 1    tail
//
// The bit shuffle goes on to split each plane into eight rows, one for each bit.
package shuffle

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// vectorCells is a whole number of turns of every kernel.
const vectorCells = 32

// Planes is byte-shuffled data. The planes need not be next to each other in memory.
type Planes struct {
	planes [][]byte
	tail   []byte
}

// Split points p at data that was shuffled in cells of width bytes.
func (p *Planes) Split(data []byte, width int) {
	p.Reset()
	cells := len(data) / width
	if cells == 0 || width == 1 {
		p.Add(data)
		return
	}
	for i := range width {
		p.Add(data[i*cells : (i+1)*cells])
	}
	p.tail = data[width*cells:]
}

// Reset empties p, and lets go of the data.
func (p *Planes) Reset() {
	clear(p.planes)
	p.planes, p.tail = p.planes[:0], nil
}

// Add appends a plane, which must be as long as the others.
func (p *Planes) Add(plane []byte) { p.planes = append(p.planes, plane) }

// View returns n bytes from an offset in place, if the data is one plane and so was never shuffled.
func (p *Planes) View(offset, n int) ([]byte, bool) {
	if len(p.planes) != 1 {
		return nil, false
	}
	return p.planes[0][offset:][:n], true
}

// Read fills dst with the original bytes from an offset on.
func (p *Planes) Read(dst []byte, offset int) {
	width := len(p.planes)
	body := width * len(p.planes[0])
	for len(dst) > 0 {
		n := 1
		switch {
		case offset >= body:
			copy(dst, p.tail[offset-body:])
			return
		case offset%width == 0 && len(dst) >= width:
			n = min(len(dst)/width*width, body-offset)
			interleave(dst[:n], p.planes, offset/width)
		default:
			dst[0] = p.planes[offset%width][offset/width]
		}
		dst, offset = dst[n:], offset+n
	}
}

// interleave fills dst with whole cells, from the cell numbered first.
func interleave(dst []byte, planes [][]byte, first int) {
	done := interleaveFast(dst, planes, first)
	// One more vector, which overlaps the last, is faster than the cells that are left.
	if last := len(dst)/len(planes) - vectorCells; done >= vectorCells && last > done-vectorCells {
		done = last + interleaveFast(dst[last*len(planes):], planes, first+last)
	}
	interleaveGo(dst[done*len(planes):], planes, first+done)
}

func interleaveGo(dst []byte, planes [][]byte, first int) {
	width := len(planes)
	n := len(dst) / width
	switch width {
	case 1:
		copy(dst, planes[0][first:])
	case 2:
		a, b := planes[0][first:][:n], planes[1][first:][:n]
		for i := range a {
			binary.LittleEndian.PutUint16(dst[2*i:], uint16(a[i])|uint16(b[i])<<8)
		}
	case 4:
		a, b, c, d := planes[0][first:][:n], planes[1][first:][:n], planes[2][first:][:n], planes[3][first:][:n]
		for i := range a {
			binary.LittleEndian.PutUint32(dst[4*i:], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	default:
		for place, plane := range planes {
			for i, b := range plane[first:][:n] {
				dst[i*width+place] = b
			}
		}
	}
}

// BitsToPlanes rewrites bit-shuffled cells of width bytes as byte-shuffled ones.
// The number of whole cells must be a multiple of 8.
func BitsToPlanes(dst, src []byte, width int) {
	cells := len(src) / width
	var rows [8][]byte
	for plane := range width {
		for bit := range rows {
			rows[bit] = src[plane*cells+bit*(cells/8):][:cells/8]
		}
		words := dst[plane*cells:][:cells]
		interleave(words, rows[:], 0)
		transposeBitsGo(words[transposeBitsFast(words):])
	}
	copy(dst[width*cells:], src[width*cells:])
}

// transposeBitsGo transposes every 8 bytes as a square of bits.
func transposeBitsGo(words []byte) {
	for ; len(words) >= 8; words = words[8:] {
		x := binary.LittleEndian.Uint64(words)
		t := (x ^ x>>7) & 0x00AA00AA00AA00AA
		x ^= t ^ t<<7
		t = (x ^ x>>14) & 0x0000CCCC0000CCCC
		x ^= t ^ t<<14
		t = (x ^ x>>28) & 0x00000000F0F0F0F0
		binary.LittleEndian.PutUint64(words, x^t^t<<28)
	}
}

// Swap copies src to dst, reversing each word of width bytes. They may be the same slice.
func Swap(dst, src []byte, width int) {
	dst = dst[:len(src)]
	done := swapFast(dst, src, width)
	swapGo(dst[done:], src[done:], width)
}

func swapGo(dst, src []byte, width int) {
	le := binary.LittleEndian
	switch width {
	case 2:
		for i := 0; i+2 <= len(src); i += 2 {
			le.PutUint16(dst[i:], bits.ReverseBytes16(le.Uint16(src[i:])))
		}
	case 4:
		for i := 0; i+4 <= len(src); i += 4 {
			le.PutUint32(dst[i:], bits.ReverseBytes32(le.Uint32(src[i:])))
		}
	case 8:
		for i := 0; i+8 <= len(src); i += 8 {
			le.PutUint64(dst[i:], bits.ReverseBytes64(le.Uint64(src[i:])))
		}
	default:
		copy(dst, src)
		for word := range slices.Chunk(dst, width) {
			slices.Reverse(word)
		}
	}
}
