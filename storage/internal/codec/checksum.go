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
	name    string
	place   Place
	matches func(data []byte, stored uint32) bool
}

// CRC32C verifies the Castagnoli CRC.
func CRC32C(place Place) Stage {
	return checksum{"CRC-32C", place, func(data []byte, stored uint32) bool {
		return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) == stored
	}}
}

// CRC32 verifies the IEEE CRC.
func CRC32(place Place) Stage {
	return checksum{"CRC-32", place, func(data []byte, stored uint32) bool { return crc32.ChecksumIEEE(data) == stored }}
}

// Adler32 verifies zlib's checksum.
func Adler32(place Place) Stage {
	return checksum{"Adler-32", place, func(data []byte, stored uint32) bool { return inflate.Adler32(data) == stored }}
}

// Fletcher32 verifies HDF5's checksum, which follows the data.
func Fletcher32() Stage {
	return checksum{"Fletcher-32", AtEnd, func(data []byte, stored uint32) bool {
		sum := fletcher32(data)
		// HDF5 before 1.6.3 swapped the bytes of each half.
		return stored == sum || stored == sum&0x00FF00FF<<8|sum>>8&0x00FF00FF
	}}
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
	if !c.matches(data, binary.LittleEndian.Uint32(stored)) {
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
