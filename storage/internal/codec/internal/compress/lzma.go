package compress

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// The library's own xz reader takes whatever dictionary a header asks for, up to
// 4 GB, and lacks the delta filter that GDAL writes. So the framing is read here.

// LZMAFilter is one filter of an xz block or a raw stream.
type LZMAFilter struct {
	ID uint64
	// Distance is the delta filter's.
	Distance int
	// Properties is LZMA1's byte of (pb*5 + lp)*9 + lc.
	Properties byte
}

// The IDs of filters.
const (
	filterDelta = 0x03
	filterLZMA2 = 0x21
	filterLZMA1 = 0x4000000000000001
)

const (
	xzMagic          = "\xFD7zXZ\x00"
	xzHeaderBytes    = 12
	xzFooterBytes    = 12
	aloneHeaderBytes = 13
)

var errXZHeader = errors.New("an xz header is invalid")

// LZMA decompresses an xz stream, or the older format that liblzma calls "alone":
//
//	| properties | dictionary size, uint32 | decoded size, uint64, or all ones | data
func LZMA(dst, src []byte) (int, error) {
	if bytes.HasPrefix(src, []byte(xzMagic)) {
		return decodeXZ(dst, src)
	}
	if len(src) < aloneHeaderBytes {
		return 0, io.ErrUnexpectedEOF
	}
	return decodeLZMA1(dst, bytes.NewReader(src[aloneHeaderBytes:]), src[0], binary.LittleEndian.Uint64(src[5:]))
}

// RawLZMA decompresses a stream with no framing.
func RawLZMA(filters []LZMAFilter) Func {
	return func(dst, src []byte) (int, error) { return undoFilters(dst, bytes.NewReader(src), filters) }
}

// dictionaryFor is enough for any stream that fits in dst.
func dictionaryFor(dst []byte) int { return max(len(dst), lzma.MinDictCap) }

func decodeLZMA1(dst []byte, src io.Reader, properties byte, size uint64) (int, error) {
	header := binary.LittleEndian.AppendUint32([]byte{properties}, uint32(dictionaryFor(dst)))
	header = binary.LittleEndian.AppendUint64(header, size)
	r, err := lzma.ReaderConfig{DictCap: dictionaryFor(dst)}.NewReader(io.MultiReader(bytes.NewReader(header), src))
	if err != nil {
		return 0, err
	}
	return drain(dst, r)
}

func undoFilters(dst []byte, src io.Reader, filters []LZMAFilter) (n int, err error) {
	for i, filter := range slices.Backward(filters) {
		switch last := i == len(filters)-1; {
		case last && filter.ID == filterLZMA1:
			n, err = decodeLZMA1(dst, src, filter.Properties, ^uint64(0))
		case last && filter.ID == filterLZMA2:
			var r io.Reader
			if r, err = (lzma.Reader2Config{DictCap: dictionaryFor(dst)}).NewReader2(src); err == nil {
				n, err = drain(dst, r)
			}
		case !last && filter.ID == filterDelta && filter.Distance > 0:
			for at := filter.Distance; at < n; at++ {
				dst[at] += dst[at-filter.Distance]
			}
		default:
			err = fault.New(fault.ErrUnsupported, "the LZMA filter %#x is not supported", filter.ID)
		}
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}

// decodeXZ reads one stream:
//
//	| magic | 0, kind of check | CRC-32 | blocks… | index, starting with 0 | footer, ending in "YZ" |
//
// A block is a header, data, padding to a multiple of 4 bytes, and a check of what it decodes to.
func decodeXZ(dst, src []byte) (int, error) {
	if len(src) < xzHeaderBytes+xzFooterBytes || !bytes.HasSuffix(bytes.TrimRight(src, "\x00"), []byte("YZ")) {
		return 0, io.ErrUnexpectedEOF
	}
	if !endsInCRC(src[len(xzMagic):xzHeaderBytes]) {
		return 0, errXZHeader
	}
	total := 0
	for at := xzHeaderBytes; at < len(src); {
		if src[at] == 0 {
			return total, nil
		}
		end := at + 4*(int(src[at])+1)
		if end > len(src) {
			break
		}
		filters, err := parseXZBlockHeader(src[at:end])
		if err != nil {
			return 0, err
		}
		data := bytes.NewReader(src[end:])
		n, err := undoFilters(dst[total:], data, filters)
		if err != nil {
			return 0, err
		}
		check, err := xzCheck(src[len(xzMagic)+1], dst[total:total+n])
		if err != nil {
			return 0, err
		}
		at = min((len(src)-data.Len()+3)&^3, len(src))
		if !bytes.HasPrefix(src[at:], check) {
			return 0, errors.New("its checksum does not match")
		}
		at, total = at+len(check), total+n
	}
	return 0, io.ErrUnexpectedEOF
}

func endsInCRC(b []byte) bool {
	return crc32.ChecksumIEEE(b[:len(b)-4]) == binary.LittleEndian.Uint32(b[len(b)-4:])
}

// parseXZBlockHeader reads the filters, whose number less one is in the flags' low two bits:
//
//	| size/4 - 1 | flags | [stored size] | [decoded size] | ID, length, properties | … | padding | CRC-32 |
func parseXZBlockHeader(header []byte) ([]LZMAFilter, error) {
	flags, rest, valid := header[1], header[2:], endsInCRC(header)
	varint := func() uint64 {
		value, n := binary.Uvarint(rest)
		rest, valid = rest[max(n, 0):], valid && n > 0
		return value
	}
	for _, hasSize := range []byte{0x40, 0x80} {
		if flags&hasSize != 0 {
			varint()
		}
	}
	filters := make([]LZMAFilter, flags&3+1)
	for i := range filters {
		filters[i].ID = varint()
		length := varint()
		if !valid || length > uint64(len(rest)) {
			return nil, errXZHeader
		}
		if length == 1 {
			filters[i].Distance = int(rest[0]) + 1
		}
		rest = rest[length:]
	}
	return filters, nil
}

func xzCheck(kind byte, data []byte) ([]byte, error) {
	switch kind {
	case 0x00:
		return nil, nil
	case 0x01:
		return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), nil
	case 0x04:
		return binary.LittleEndian.AppendUint64(nil, crc64.Checksum(data, crc64.MakeTable(crc64.ECMA))), nil
	case 0x0A:
		sum := sha256.Sum256(data)
		return sum[:], nil
	}
	return nil, fault.New(fault.ErrUnsupported, "the xz check of kind %d is not supported", kind)
}
