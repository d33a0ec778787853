package filter

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/szip"
)

// szipStage is a codec.Roomy: wide pixels are decoded as planes of bytes, and then interleaved.
type szipStage struct{ codec.Stage }

func (szipStage) Scratch(n int) int64 { return int64(n) }

// szip reads
//
//	decoded size, 4 bytes little-endian | the stream
//
// whose parameters are: options, pixels in a block, bits in a pixel, pixels in a line.
func (p parameters) szip(dst, src []byte) (int, error) {
	const bigEndian, predicted = 16, 32
	if len(src) < 4 {
		return 0, io.ErrUnexpectedEOF
	}
	size := uint64(binary.LittleEndian.Uint32(src))
	if size > uint64(len(dst)) {
		return 0, io.ErrShortBuffer
	}
	return int(size), szip.Decode(dst[:size], src[4:], szip.Options{
		BigEndian: p.at(0)&bigEndian != 0, Predicted: p.at(0)&predicted != 0,
		BlockPixels: p.at(1), PixelBits: p.at(2), LinePixels: p.at(3),
	})
}

// decodeLZ4 reads, in big-endian numbers,
//
//	decoded size 8 | decoded size of a block 4 | blocks: stored size 4, bytes
//
// A block that is as large as its decoded size is not compressed.
func decodeLZ4(dst, src []byte) (int, error) {
	if len(src) < 12 {
		return 0, io.ErrUnexpectedEOF
	}
	size, blockSize := binary.BigEndian.Uint64(src), uint64(binary.BigEndian.Uint32(src[8:]))
	if size > uint64(len(dst)) {
		return 0, io.ErrShortBuffer
	}
	for dst, src = dst[:size], src[12:]; len(dst) > 0; {
		if len(src) < 4 || uint64(binary.BigEndian.Uint32(src)) > uint64(len(src)-4) {
			return 0, io.ErrUnexpectedEOF
		}
		stored, block := src[4:][:binary.BigEndian.Uint32(src)], dst[:min(blockSize, uint64(len(dst)))]
		if len(stored) == len(block) {
			copy(block, stored)
		} else if n, err := lz4.UncompressBlock(stored, block); err != nil || n != len(block) {
			return 0, errors.New("a block does not decode to its size")
		}
		dst, src = dst[len(block):], src[4+len(stored):]
	}
	return int(size), nil
}
