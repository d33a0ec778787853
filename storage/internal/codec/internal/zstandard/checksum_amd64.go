//go:build amd64 && !noasm && !ravel_portable

package zstandard

import (
	"encoding/binary"
	"math/bits"
)

const (
	prime1 uint64 = 0x9E3779B185EBCA87
	prime2 uint64 = 0xC2B2AE3D27D4EB4F
	prime3 uint64 = 0x165667B19E3779F9
	prime4 uint64 = 0x85EBCA77C2B2AE63
	prime5 uint64 = 0x27D4EB2F165667C5
)

func mix(lane, word uint64) uint64 { return bits.RotateLeft64(lane+word*prime2, 31) * prime1 }

// xxh64 is the hash XXH64 with a seed of 0.
func xxh64(data []byte) uint64 {
	le, rotate := binary.LittleEndian, bits.RotateLeft64
	hash, length := prime5, uint64(len(data))
	if len(data) >= 32 {
		a, b, c, d := prime1, prime2, uint64(0), ^prime1+1
		for a += b; len(data) >= 32; data = data[32:] {
			a, b = mix(a, le.Uint64(data)), mix(b, le.Uint64(data[8:]))
			c, d = mix(c, le.Uint64(data[16:])), mix(d, le.Uint64(data[24:]))
		}
		hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18)
		for _, lane := range [...]uint64{a, b, c, d} {
			hash = (hash^mix(0, lane))*prime1 + prime4
		}
	}
	for hash += length; len(data) >= 8; data = data[8:] {
		hash = rotate(hash^mix(0, le.Uint64(data)), 27)*prime1 + prime4
	}
	if len(data) >= 4 {
		hash, data = rotate(hash^uint64(le.Uint32(data))*prime1, 23)*prime2+prime3, data[4:]
	}
	for _, b := range data {
		hash = rotate(hash^uint64(b)*prime5, 11) * prime1
	}
	hash = (hash ^ hash>>33) * prime2
	hash = (hash ^ hash>>29) * prime3
	return hash ^ hash>>32
}
