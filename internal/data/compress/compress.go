// Package compress compresses chunks, from buffer to buffer, for every writer of grids.
package compress

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Compressor holds one goroutine's tables. The zero value is ready. Each method appends to dst.
type Compressor struct {
	zstd       map[zstd.EncoderLevel]*zstd.Encoder
	zlib, gzip [zlib.BestCompression + 1]deflater
	lz4        *lz4.Compressor
	planes     []byte
}

type deflater interface {
	io.WriteCloser
	Reset(io.Writer)
}

// Zstd appends a Zstandard frame, at about a level of the reference library.
func (c *Compressor) Zstd(dst, src []byte, level int) []byte {
	speed := zstd.EncoderLevelFromZstd(level)
	if c.zstd == nil {
		c.zstd = map[zstd.EncoderLevel]*zstd.Encoder{}
	}
	if c.zstd[speed] == nil {
		// Measurements have few repeats, so the gain is in coding the literals. A single
		// segment states its size, which older readers need. Only wrong options fail.
		c.zstd[speed], _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(true))
	}
	encoder := c.zstd[speed]
	return encoder.EncodeAll(src, slices.Grow(dst, encoder.MaxEncodedSize(len(src))))
}

// Zlib appends deflate in zlib's framing, at a level from 0 to 9.
func (c *Compressor) Zlib(dst, src []byte, level int) []byte {
	if level = deflateLevel(level); c.zlib[level] == nil {
		c.zlib[level], _ = zlib.NewWriterLevel(nil, level) // the level is in range
	}
	return deflate(c.zlib[level], dst, src)
}

// Gzip is Zlib in gzip's framing.
func (c *Compressor) Gzip(dst, src []byte, level int) []byte {
	if level = deflateLevel(level); c.gzip[level] == nil {
		c.gzip[level], _ = gzip.NewWriterLevel(nil, level)
	}
	return deflate(c.gzip[level], dst, src)
}

func deflateLevel(level int) int {
	const usual = 6 // what zlib means by -1
	if level < 0 {
		return usual
	}
	return min(level, zlib.BestCompression)
}

func deflate(w deflater, dst, src []byte) []byte {
	out := bytes.NewBuffer(dst)
	w.Reset(out)
	_, _ = w.Write(src) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

// LZ4 appends one block, with no framing.
func (c *Compressor) LZ4(dst, src []byte) []byte {
	if c.lz4 == nil {
		c.lz4 = new(lz4.Compressor)
	}
	bound := lz4.CompressBlockBound(len(src))
	dst = slices.Grow(dst, bound)
	n, _ := c.lz4.CompressBlock(src, dst[len(dst):][:bound]) // it fails only for lack of room
	return dst[:len(dst)+n]
}

// AppendTexts follows Zarr's vlen-utf8 codec: | count: uint32 | then for each text | length: uint32 | bytes |
func AppendTexts(dst []byte, texts []string) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(texts)))
	for _, text := range texts {
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
	}
	return dst
}
