package codec

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/compress"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
)

// bitshuffle transposes the bits of each block of cells. The last block is rounded
// down to a multiple of 8 cells, and the cells after it are stored as they are.
// If the blocks are compressed, the stream is, in big-endian numbers,
//
//	decoded size 8 | decoded size of a block 4 | blocks: stored size 4, bytes | the last cells
type bitshuffle struct {
	name              string
	width, blockCells int
	decompress        compress.Func // or nil
}

// Bitshuffle is HDF5's filter of that name, for cells of width bytes. Blocks of 0 cells are the default ones.
// The compression is 0 for none, 2 for LZ4 or 3 for Zstandard; any other gives false.
func Bitshuffle(width, blockCells, compression int) (Stage, bool) {
	if width < 1 {
		return nil, false
	}
	if blockCells == 0 {
		blockCells = max(8192/width&^7, 128)
	}
	switch compression {
	case 0:
		return bitshuffle{"bitshuffle", width, blockCells, nil}, true
	case 2:
		return bitshuffle{"LZ4, bitshuffle", width, blockCells, lz.LZ4}, true
	case 3:
		return bitshuffle{"Zstandard, bitshuffle", width, blockCells, compress.Zstd}, true
	}
	return nil, false
}

func (b bitshuffle) Name() string { return b.name }

func (b bitshuffle) EncodedSize(n int) int {
	if b.decompress != nil {
		return Varies
	}
	return n
}

// MaxEncodedSize allows for the headers of blocks as small as 8 bytes.
func (bitshuffle) MaxEncodedSize(n int) int64 { return 4*int64(n) + compressorOverhead }

func (b bitshuffle) Decode(dst, src []byte) (int, error) {
	size, blockBytes := uint64(len(src)), uint64(b.blockCells)*uint64(b.width)
	if b.decompress != nil {
		if len(src) < 12 {
			return 0, io.ErrUnexpectedEOF
		}
		size, blockBytes, src = binary.BigEndian.Uint64(src), uint64(binary.BigEndian.Uint32(src[8:])), src[12:]
	}
	octet := 8 * b.width
	switch {
	case size > uint64(len(dst)):
		return 0, io.ErrShortBuffer
	case blockBytes == 0 || blockBytes%uint64(octet) != 0:
		return 0, errors.New("its blocks are not a multiple of 8 cells")
	}
	var bitsBuffer, planesBuffer pool.Buffer
	defer bitsBuffer.Release()
	defer planesBuffer.Release()
	largest := int(min(blockBytes, size))
	unpacked, byPlane := bitsBuffer.Take(largest), planesBuffer.Take(largest)
	var planes shuffle.Planes
	for dst = dst[:size]; len(dst) >= octet; {
		n := min(largest, len(dst)) / octet * octet
		bits, rest, err := b.nextBlock(unpacked[:n], src)
		if err != nil {
			return 0, err
		}
		shuffle.BitsToPlanes(byPlane[:n], bits, b.width)
		planes.Split(byPlane[:n], b.width)
		planes.Read(dst[:n], 0)
		dst, src = dst[n:], rest
	}
	if copy(dst, src) < len(dst) {
		return 0, io.ErrUnexpectedEOF
	}
	return int(size), nil
}

// nextBlock returns as many shuffled bytes as buf holds, and what follows them in src.
func (b bitshuffle) nextBlock(buf, src []byte) (bits, rest []byte, err error) {
	if b.decompress == nil {
		return src[:len(buf)], src[len(buf):], nil
	}
	if len(src) < 4 || uint64(binary.BigEndian.Uint32(src)) > uint64(len(src)-4) {
		return nil, nil, io.ErrUnexpectedEOF
	}
	stored := src[4:][:binary.BigEndian.Uint32(src)]
	n, err := b.decompress(buf, stored)
	if err != nil || n != len(buf) {
		return nil, nil, errors.New("a block does not decode to its size")
	}
	return buf, src[4+len(stored):], nil
}
