package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

var (
	errHeader   = errors.New("its header is invalid")
	errChecksum = errors.New("its checksum does not match")
)

const methodDeflate = 8

// Zlib decompresses RFC 1950, and returns the length of the result:
//
//	| window and method | flags, making a multiple of 31 | deflate | Adler-32, big-endian |
func Zlib(dst, src []byte) (int, error) {
	const needsDictionary = 0x20
	if len(src) < 2 || src[0]&0x0F != methodDeflate || src[1]&needsDictionary != 0 || binary.BigEndian.Uint16(src)%31 != 0 {
		return 0, errHeader
	}
	n, trailer, err := decodeBefore(4, dst, src[2:])
	if err == nil && binary.BigEndian.Uint32(trailer) != Adler32(dst[:n]) {
		err = errChecksum
	}
	return n, err
}

// decodeBefore decodes a stream that has a trailer, and returns all that follows it.
func decodeBefore(trailerBytes int, dst, src []byte) (int, []byte, error) {
	written, read, err := Decode(dst, src)
	if err != nil {
		return 0, nil, err
	}
	if len(src)-read < trailerBytes {
		return 0, nil, io.ErrUnexpectedEOF
	}
	return written, src[read:], nil
}

// Gzip decompresses one or more members of RFC 1952, and returns the length of the result:
//
//	| 1F 8B | method | flags | 6 bytes | [extra] [name] [comment] [CRC-16] | deflate | CRC-32 | length |
func Gzip(dst, src []byte) (int, error) {
	for total := 0; ; {
		body, ok := skipGzipHeader(src)
		if !ok {
			return 0, errHeader
		}
		n, trailer, err := decodeBefore(8, dst[total:], body)
		if err != nil {
			return 0, err
		}
		if binary.LittleEndian.Uint64(trailer) != uint64(n)<<32|uint64(crc32.ChecksumIEEE(dst[total:total+n])) {
			return 0, errChecksum
		}
		if total, src = total+n, bytes.TrimLeft(trailer[8:], "\x00"); len(src) == 0 {
			return total, nil
		}
	}
}

func skipGzipHeader(src []byte) (body []byte, ok bool) {
	const hasCRC, hasExtra, hasName, hasComment = 2, 4, 8, 16
	if len(src) < 12 || src[0] != 0x1F || src[1] != 0x8B || src[2] != methodDeflate {
		return nil, false
	}
	flags, body := src[3], src[10:]
	skip := func(n int) { body = body[min(n, len(body)):] }
	if flags&hasExtra != 0 {
		skip(2 + int(binary.LittleEndian.Uint16(body)))
	}
	for _, text := range []byte{hasName, hasComment} {
		if flags&text != 0 {
			_, body, _ = bytes.Cut(body, []byte{0})
		}
	}
	if flags&hasCRC != 0 {
		skip(2)
	}
	return body, len(body) > 0
}

// Adler32 is zlib's checksum.
func Adler32(data []byte) uint32 {
	const modulus, safeBytes = 65521, 1 << 20
	low, high := uint64(1), uint64(0)
	for len(data) > 0 {
		n, sum, weighted := sumBlocks(data)
		if n == 0 {
			n = min(len(data), safeBytes)
			sum, weighted = sumBytes(data[:n])
		}
		low, high = (low+sum)%modulus, (high+uint64(n)*low+weighted)%modulus
		data = data[n:]
	}
	return uint32(high<<16 | low)
}

// sumBytes is the portable twin of sumBlocks.
func sumBytes(data []byte) (sum, weighted uint64) {
	for _, b := range data {
		sum += uint64(b)
		weighted += sum
	}
	return sum, weighted
}
