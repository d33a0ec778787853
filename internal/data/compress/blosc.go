package compress

import (
	"encoding/binary"
	"slices"
)

// The layout of a Blosc 1 frame is drawn in the package that reads it.
const (
	bloscHeaderBytes = 16
	bloscShuffle     = 1 << 0
	bloscRaw         = 1 << 1
	bloscOneStream   = 1 << 4
	bloscLZ4         = 1 << 5
	bloscZlib        = 3 << 5
	bloscZstd        = 4 << 5
	// bloscBlockCells makes each plane of a block as long as LZ4's window.
	bloscBlockCells = 64 << 10
	// bloscLeastSplit is the fewest cells for which readers expect a stream for each plane.
	bloscLeastSplit = 128
	// bloscWidest is the widest cell that they do so for.
	bloscWidest = 16
)

// Blosc is how to make a Blosc 1 frame. The frame tells its reader all of this.
type Blosc struct {
	// Compressor is "zstd" or "zlib". Any other gives LZ4.
	Compressor string
	Level      int
	// Shuffle is the width of the cells whose bytes are shuffled, or 0.
	Shuffle int
}

// Blosc appends a frame of data, which is not empty.
func (c *Compressor) Blosc(dst, data []byte, how Blosc) []byte {
	flags, compress := c.bloscCodec(how)
	width := how.Shuffle
	if width < 1 || width > bloscWidest || len(data)%width != 0 {
		width = 1
	} else {
		flags |= bloscShuffle
	}
	blockSize := min(len(data), bloscBlockCells*width)
	if blockSize < bloscLeastSplit*width {
		flags |= bloscOneStream
	}
	start, blocks := len(dst), (len(data)+blockSize-1)/blockSize
	dst = append(dst, make([]byte, bloscHeaderBytes+4*blocks)...)
	for i := range blocks {
		binary.LittleEndian.PutUint32(dst[start+bloscHeaderBytes+4*i:], uint32(len(dst)-start))
		block := data[i*blockSize : min((i+1)*blockSize, len(data))]
		c.planes = slices.Grow(c.planes[:0], len(block))[:len(block)]
		Shuffle(c.planes, block, width)
		streamBytes := len(block)
		if flags&bloscOneStream == 0 && len(block) == blockSize { // a last, shorter block is never split
			streamBytes /= width
		}
		for stream := range slices.Chunk(c.planes, streamBytes) {
			dst = appendStream(dst, stream, compress)
		}
	}
	if len(dst)-start > bloscHeaderBytes+len(data) {
		dst, flags = append(dst[:start+bloscHeaderBytes], data...), flags|bloscRaw
	}
	copy(dst[start:], []byte{2, 1, flags, byte(width)})
	for i, size := range []int{len(data), blockSize, len(dst) - start} {
		binary.LittleEndian.PutUint32(dst[start+4+4*i:], uint32(size))
	}
	return dst
}

func (c *Compressor) bloscCodec(how Blosc) (flags byte, compress func(dst, src []byte) []byte) {
	switch how.Compressor {
	case "zstd":
		return bloscZstd, func(dst, src []byte) []byte { return c.Zstd(dst, src, how.Level) }
	case "zlib":
		return bloscZlib, func(dst, src []byte) []byte { return c.Zlib(dst, src, how.Level) }
	default:
		return bloscLZ4, c.LZ4
	}
}

// appendStream stores a stream as it is if compressing does not shrink it.
func appendStream(dst, stream []byte, compress func(dst, src []byte) []byte) []byte {
	start := len(dst) + 4
	if dst = compress(append(dst, 0, 0, 0, 0), stream); len(dst)-start >= len(stream) {
		dst = append(dst[:start], stream...)
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}
