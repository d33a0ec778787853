package codec

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/inflate"
)

// Place is where a checksum is stored, as a little-endian uint32.
type Place uint8

// The places.
const (
	AtEnd Place = iota
	AtStart
)

const checksumBytes = 4

type checksum struct {
	name  string
	place Place
	sum   func(data []byte) uint32
	// legacy, if set, returns what some writers stored for a sum.
	legacy func(sum uint32) uint32
}

// CRC32C verifies the Castagnoli CRC.
func CRC32C(place Place) Stage {
	return checksum{name: "CRC-32C", place: place, sum: func(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }}
}

// CRC32 verifies the IEEE CRC.
func CRC32(place Place) Stage { return checksum{name: "CRC-32", place: place, sum: crc32.ChecksumIEEE} }

// Adler32 verifies zlib's checksum.
func Adler32(place Place) Stage {
	return checksum{name: "Adler-32", place: place, sum: inflate.Adler32}
}

// Fletcher32 verifies HDF5's checksum, which follows the data. Before 1.6.3, HDF5 swapped the bytes of each half.
func Fletcher32() Stage {
	return checksum{"Fletcher-32", AtEnd, fletcher32, func(sum uint32) uint32 { return sum&0x00FF00FF<<8 | sum>>8&0x00FF00FF }}
}

func (c checksum) Name() string        { return c.name }
func (checksum) EncodedSize(n int) int { return n + checksumBytes }

func (c checksum) Decode(dst, src []byte) (int, error) {
	data, err := c.verify(src)
	if len(data) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	return copy(dst, data), err
}

// verify returns the part of src that is data.
func (c checksum) verify(src []byte) ([]byte, error) {
	if len(src) < checksumBytes {
		return nil, fault.New(fault.ErrCorrupt, "%d bytes are too few to hold a %s checksum", len(src), c.name)
	}
	data, stored := src[:len(src)-checksumBytes], src[len(src)-checksumBytes:]
	if c.place == AtStart {
		data, stored = src[checksumBytes:], src
	}
	sum, want := c.sum(data), binary.LittleEndian.Uint32(stored)
	if sum != want && (c.legacy == nil || c.legacy(sum) != want) {
		return nil, fault.New(fault.ErrCorrupt, "the %s checksum does not match: the data is damaged", c.name)
	}
	return data, nil
}

// fletcher32 sums big-endian words in ones' complement, padding an odd byte with zero.
func fletcher32(data []byte) uint32 {
	const safeBytes = 1 << 20 // the sums of this many cannot overflow
	fold := func(sum uint64) uint64 {
		if sum == 0 {
			return 0
		}
		return (sum-1)%0xFFFF + 1
	}
	var low, high uint64
	for len(data) > 0 {
		part := data[:min(len(data), safeBytes)]
		data = data[len(part):]
		for ; len(part) >= 8; part = part[8:] {
			x := binary.BigEndian.Uint64(part)
			a, b, c, d := x>>48, x>>32&0xFFFF, x>>16&0xFFFF, x&0xFFFF
			high += 4*(low+a) + 3*b + 2*c + d
			low += a + b + c + d
		}
		for len(part) > 0 {
			var word [2]byte
			part = part[copy(word[:], part):]
			low += uint64(binary.BigEndian.Uint16(word[:]))
			high += low
		}
		low, high = fold(low), fold(high)
	}
	return uint32(high<<16 | low)
}
