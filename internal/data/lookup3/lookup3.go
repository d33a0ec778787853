// Package lookup3 is Bob Jenkins's hash of that name: the checksum of HDF5's metadata.
package lookup3

import (
	"encoding/binary"
	"math/bits"
)

// Sum returns the hash with a seed of 0.
func Sum(data []byte) uint32 {
	a := 0xdeadbeef + uint32(len(data))
	b, c := a, a
	if len(data) == 0 {
		return c
	}
	word := binary.LittleEndian.Uint32
	for ; len(data) > 12; data = data[12:] {
		a, b, c = a+word(data), b+word(data[4:]), c+word(data[8:])
		a, c = mix(a, c, 4), c+b
		b, a = mix(b, a, 6), a+c
		c, b = mix(c, b, 8), b+a
		a, c = mix(a, c, 16), c+b
		b, a = mix(b, a, 19), a+c
		c, b = mix(c, b, 4), b+a
	}
	var last [12]byte
	copy(last[:], data)
	a, b, c = a+word(last[:]), b+word(last[4:]), c+word(last[8:])
	c = fold(c, b, 14)
	a = fold(a, c, 11)
	b = fold(b, a, 25)
	c = fold(c, b, 16)
	a = fold(a, c, 4)
	b = fold(b, a, 14)
	return fold(c, b, 24)
}

func mix(x, y uint32, turn int) uint32  { return (x - y) ^ bits.RotateLeft32(y, turn) }
func fold(x, y uint32, turn int) uint32 { return (x ^ y) - bits.RotateLeft32(y, turn) }
