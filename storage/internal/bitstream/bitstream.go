// Package bitstream reads codes that are packed from the top bit of each byte.
package bitstream

import (
	"encoding/binary"
	"math/bits"
)

// Reader reads bits. Past the end it gives zeros and reports Overrun, so that callers check once.
type Reader struct {
	data []byte
	at   uint64 // in bits
}

// New returns a reader at the start of data.
func New(data []byte) Reader { return Reader{data: data} }

// windowBits is how many bits of a window are always real.
const windowBits = 56

// window returns the next bits, at the top of a word.
func (r *Reader) window() uint64 {
	if i := r.at / 8; i+8 <= uint64(len(r.data)) {
		return binary.BigEndian.Uint64(r.data[i:]) << (r.at % 8)
	}
	var tail [8]byte
	copy(tail[:], r.data[min(r.at/8, uint64(len(r.data))):])
	return binary.BigEndian.Uint64(tail[:]) << (r.at % 8)
}

// Bits reads a number of up to 32 bits.
func (r *Reader) Bits(n uint) uint32 {
	value := uint32(r.window() >> (64 - n))
	r.at += uint64(n)
	return value
}

// Unary reads zeros and then a one, and returns the number of zeros.
func (r *Reader) Unary() uint32 {
	start := r.at
	for !r.Overrun() {
		if window := r.window(); window != 0 {
			r.at += uint64(bits.LeadingZeros64(window)) + 1
			return uint32(r.at - start - 1)
		}
		r.at += windowBits
	}
	return 0
}

// Fill reads a number of n bits, up to 32, into each of dst.
func (r *Reader) Fill(dst []uint32, n uint) {
	clear(dst)
	r.Extend(dst, n)
}

// Extend reads n more low bits, up to 32, for each of dst.
func (r *Reader) Extend(dst []uint32, n uint) {
	if n == 0 {
		return
	}
	end := r.at + uint64(len(dst))*uint64(n)
	if end/8+8 > uint64(len(r.data)) {
		for i, top := range dst {
			dst[i] = top<<n | r.Bits(n)
		}
		return
	}
	data, at, scale, drop := r.data, r.at, uint32(uint64(1)<<n), (64-n)&63
	for i, top := range dst {
		dst[i] = top*scale | uint32(binary.BigEndian.Uint64(data[at/8:at/8+8])<<(at%8)>>drop)
		at += uint64(n)
	}
	r.at = end
}

// Unaries is Unary for each of dst.
func (r *Reader) Unaries(dst []uint32) {
	for i := 0; i < len(dst); {
		// Reversed, each code ends at the lowest one, which is cleared without waiting for its place.
		ones, used := bits.Reverse64(r.window()), 0
		if ones == 0 {
			dst[i] = r.Unary()
			i++
			continue
		}
		for ; ones != 0 && i < len(dst); i++ {
			place := bits.TrailingZeros64(ones)
			dst[i], used = uint32(place-used), place+1
			ones &= ones - 1
		}
		r.at += uint64(used)
	}
}

// Skip passes over n bits.
func (r *Reader) Skip(n uint64) { r.at += n }

// Overrun reports whether more was read than there is.
func (r *Reader) Overrun() bool { return r.at > 8*uint64(len(r.data)) }
