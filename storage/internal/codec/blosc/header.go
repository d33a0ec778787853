// Package blosc reads any range of a Blosc 1 frame, decoding only the blocks it touches.
//
// All numbers are little-endian:
//
//	0         1           2       3          4         8            12           16
//	| version | codec's v | flags | typesize | decoded | block size | frame size |
//	| the offset of each block, as uint32, in any order | blocks…
//
// A block is one stream, or one for each byte of the type. A stream is a uint32
// length and that many bytes, which are raw if they are as many as it decodes to.
// In a frame with the raw flag, the data itself follows the header.
package blosc

import (
	"encoding/binary"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/compress"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/inflate"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

const (
	headerBytes = 16
	version     = 2

	flagShuffle    = 1 << 0
	flagRaw        = 1 << 1
	flagBitShuffle = 1 << 2
	flagReserved   = 1 << 3
	flagOneStream  = 1 << 4
	codecShift     = 5

	maxStreams     = 16
	minStreamBytes = 128
)

type header struct {
	flags                          byte
	typeSize                       int
	decoded, blockSize, frameBytes int

	name       string
	decompress compress.Func
}

func corrupt(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged Blosc data: "+format, args...)
}

// parseHeader reads the start of a frame that is stored in size bytes.
func parseHeader(b []byte, size int64) (header, error) {
	if len(b) < headerBytes {
		return header{}, corrupt("%d bytes are too few for its header", len(b))
	}
	h := header{flags: b[2], typeSize: int(b[3]), decoded: length(b[4:]), blockSize: length(b[8:]), frameBytes: length(b[12:])}
	switch {
	case h.frameBytes < headerBytes || int64(h.frameBytes) > size:
		return h, corrupt("its header declares %d bytes, and %d are stored", h.frameBytes, size)
	case b[0] > version || h.flags&flagReserved != 0:
		return h, fault.New(fault.ErrUnsupported, "Blosc format version %d with flags %#x is not supported", b[0], h.flags)
	case b[0] == 0 || h.typeSize == 0 || h.decoded < 0 || h.blockSize <= 0:
		return h, corrupt("its header is invalid")
	case h.has(flagRaw) && h.frameBytes-headerBytes != h.decoded:
		return h, corrupt("it holds %d uncompressed bytes, and declares %d", h.frameBytes-headerBytes, h.decoded)
	case !h.has(flagRaw) && h.blocks() > (h.frameBytes-headerBytes)/4:
		return h, corrupt("%d blocks do not fit in %d bytes", h.blocks(), h.frameBytes)
	}
	switch codec := h.flags >> codecShift; codec {
	case 0:
		h.name, h.decompress = "Blosc-BloscLZ", decodeBloscLZ
	case 1:
		h.name, h.decompress = "Blosc-LZ4", lz.LZ4
	case 2:
		h.name, h.decompress = "Blosc-Snappy", compress.Snappy
	case 3:
		h.name, h.decompress = "Blosc-zlib", inflate.Zlib
	case 4:
		h.name, h.decompress = "Blosc-Zstandard", compress.Zstd
	default:
		return h, fault.New(fault.ErrUnsupported, "Blosc compressor number %d is not supported", codec)
	}
	return h, nil
}

// length reads a size or an offset, which is negative if it is too large.
func length(b []byte) int { return int(int32(binary.LittleEndian.Uint32(b))) }

func (h *header) has(flag byte) bool { return h.flags&flag != 0 }

func (h *header) blocks() int {
	return int((int64(h.decoded) + int64(h.blockSize) - 1) / int64(h.blockSize))
}

// streams is the number of streams in a block of n bytes.
func (h *header) streams(n int) int {
	if h.has(flagOneStream) || n < h.blockSize || h.typeSize > maxStreams || n/h.typeSize < minStreamBytes {
		return 1
	}
	return h.typeSize
}

func (h *header) shufflesBytes() bool { return h.has(flagShuffle) && h.typeSize > 1 }

// shufflesBits tells of a block of n bytes, which is left alone unless its cells come in eights.
func (h *header) shufflesBits(n int) bool {
	return !h.shufflesBytes() && h.has(flagBitShuffle) && n/h.typeSize%8 == 0
}
