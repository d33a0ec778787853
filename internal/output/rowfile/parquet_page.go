package rowfile

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ravelsql/ravel/internal/base/fault"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

// parquetScratch is what the columns of a file share.
type parquetScratch struct {
	codec        meta.Codec
	compress     func(buffer, src []byte) ([]byte, error) // which reuses the buffer's memory
	body, stored []byte
	integers     []int64
}

func newParquetScratch(compression string) (*parquetScratch, error) {
	switch strings.ToLower(compression) {
	case "", "snappy":
		return &parquetScratch{codec: meta.Snappy, compress: func(buffer, src []byte) ([]byte, error) {
			return s2.EncodeSnappy(buffer[:cap(buffer)], src), nil
		}}, nil
	case "zstd":
		encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
		return &parquetScratch{codec: meta.Zstd, compress: func(buffer, src []byte) ([]byte, error) {
			return encoder.EncodeAll(src, buffer[:0]), nil
		}}, err
	case "gzip":
		encoder := gzip.NewWriter(nil)
		return &parquetScratch{codec: meta.Gzip, compress: func(buffer, src []byte) ([]byte, error) {
			out := bytes.NewBuffer(buffer[:0])
			encoder.Reset(out)
			_, _ = encoder.Write(src) // whose error Close repeats
			err := encoder.Close()
			return out.Bytes(), err
		}}, nil
	case "lz4":
		encoder := new(lz4.Compressor)
		return &parquetScratch{codec: meta.LZ4, compress: func(buffer, src []byte) ([]byte, error) {
			buffer = slices.Grow(buffer[:0], lz4.CompressBlockBound(len(src)))
			n, err := encoder.CompressBlock(src, buffer[:cap(buffer)])
			return buffer[:n], err
		}}, nil
	case "none", "uncompressed":
		return &parquetScratch{codec: meta.Uncompressed, compress: func(buffer, src []byte) ([]byte, error) {
			return append(buffer[:0], src...), nil
		}}, nil
	default:
		return nil, fault.New(fault.ErrQuery, "Parquet's compression is snappy, zstd, gzip, lz4 or none, not %q", compression)
	}
}

// seal completes a header, and returns it with its page, compressed.
func (s *parquetScratch) seal(header *meta.PageHeader, body []byte) (page []byte, err error) {
	const most = math.MaxInt32 / 4 * 3 // since compression can make it longer
	if len(body) > most {
		return nil, fault.New(fault.ErrLimit, "a page of Parquet would have more than %d bytes", most)
	}
	s.stored, err = s.compress(s.stored, body)
	header.DecodedBytes, header.StoredBytes, header.CRC = int32(len(body)), int32(len(s.stored)), new(int32(crc32.ChecksumIEEE(s.stored)))
	return append(header.Append(nil), s.stored...), err
}

// appendLevels appends the length of their runs, then the runs.
func appendLevels(dst []byte, levels []uint8) []byte {
	start := len(dst)
	dst = appendRuns(append(dst, 0, 0, 0, 0), levels, 1)
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// appendRuns appends the hybrid encoding: a run of one value where it repeats, and otherwise values packed in eights.
func appendRuns[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	worthRun := max(8, 32/width)
	repeats := func(from int) int {
		n := 1
		for from+n < len(values) && values[from+n] == values[from] {
			n++
		}
		return n
	}
	for len(values) > 0 {
		n := repeats(0)
		if n >= worthRun {
			dst = binary.LittleEndian.AppendUint32(binary.AppendUvarint(dst, uint64(2*n)), uint32(values[0]))
			dst, values = dst[:len(dst)-4+(width+7)/8], values[n:]
			continue
		}
		n = 8
		for n < len(values) && repeats(n) < worthRun {
			n += 8
		}
		dst = binary.AppendUvarint(dst, uint64(n/8*2+1))
		end := len(dst) + n/8*width
		n = min(n, len(values))
		dst, values = appendPacked(dst, values[:n], width), values[n:]
		dst = append(dst, make([]byte, end-len(dst))...)
	}
	return dst
}

// appendPacked appends values of some bits each, from the low bits of each byte to the high.
func appendPacked[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	var word uint64
	filled := 0
	for _, value := range values {
		word |= uint64(value) << filled
		if filled += width; filled >= 32 {
			dst, word, filled = binary.LittleEndian.AppendUint32(dst, uint32(word)), word>>32, filled-32
		}
	}
	for ; filled > 0; filled -= 8 {
		dst, word = append(dst, byte(word)), word>>8
	}
	return dst
}
