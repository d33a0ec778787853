package zarr

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Codec is how chunks are compressed.
type Codec string

// The codecs.
const (
	Zstd  Codec = "zstd"
	Blosc Codec = "blosc" // with LZ4, after a byte shuffle
	None  Codec = "none"
)

// compressor is one worker's. Its result is valid until the next call.
type compressor struct {
	zstd        *zstd.Encoder
	lz4         *lz4.Compressor
	out, planes []byte
}

func (c *compressor) compress(codec Codec, data []byte, width int) (_ []byte, err error) {
	switch codec {
	case Zstd:
		if c.zstd == nil {
			// Measurements have few repeats, so the gain is in coding the literals. A single
			// segment states its size, which older readers need.
			c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
				zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(true))
			if err != nil {
				return nil, err
			}
		}
		c.out = c.zstd.EncodeAll(data, slices.Grow(c.out[:0], c.zstd.MaxEncodedSize(len(data))))
	case Blosc:
		c.blosc(data, width)
	default:
		return data, nil
	}
	return c.out, nil
}

// The layout of a Blosc 1 frame is drawn in the package that reads it.
const (
	bloscHeaderBytes = 16
	bloscShuffle     = 1 << 0
	bloscRaw         = 1 << 1
	bloscOneStream   = 1 << 4
	bloscLZ4         = 1 << 5
	// bloscBlockCells makes each plane of a block as long as LZ4's window.
	bloscBlockCells = 64 << 10
	// bloscLeastSplit is the fewest cells for which readers expect a stream for each plane.
	bloscLeastSplit = 128
)

func (c *compressor) blosc(data []byte, width int) {
	if c.lz4 == nil {
		c.lz4 = new(lz4.Compressor)
	}
	blockSize, flags := min(len(data), bloscBlockCells*width), byte(bloscShuffle|bloscLZ4)
	if blockSize < bloscLeastSplit*width {
		flags |= bloscOneStream
	}
	blocks := (len(data) + blockSize - 1) / blockSize
	c.out = append(c.out[:0], make([]byte, bloscHeaderBytes+4*blocks)...)
	for i := range blocks {
		binary.LittleEndian.PutUint32(c.out[bloscHeaderBytes+4*i:], uint32(len(c.out)))
		block := data[i*blockSize : min((i+1)*blockSize, len(data))]
		c.planes = slices.Grow(c.planes[:0], len(block))[:len(block)]
		shuffle(c.planes, block, width)
		streamBytes := len(block)
		if flags&bloscOneStream == 0 && len(block) == blockSize { // a last, shorter block is never split
			streamBytes /= width
		}
		for stream := range slices.Chunk(c.planes, streamBytes) {
			c.appendStream(stream)
		}
	}
	if len(c.out) > bloscHeaderBytes+len(data) {
		c.out, flags = append(c.out[:bloscHeaderBytes], data...), flags|bloscRaw
	}
	copy(c.out, []byte{2, 1, flags, byte(width)})
	for i, size := range []int{len(data), blockSize, len(c.out)} {
		binary.LittleEndian.PutUint32(c.out[4+4*i:], uint32(size))
	}
}

// appendStream stores a stream as it is if LZ4 does not shrink it.
func (c *compressor) appendStream(stream []byte) {
	start := len(c.out) + 4
	c.out = slices.Grow(c.out, 4+len(stream))[:start+len(stream)]
	n, err := c.lz4.CompressBlock(stream, c.out[start:len(c.out)-1:len(c.out)-1])
	if n == 0 || err != nil { // no room
		n = copy(c.out[start:], stream)
	}
	binary.LittleEndian.PutUint32(c.out[start-4:], uint32(n))
	c.out = c.out[:start+n]
}

// shuffle stores the first byte of every cell, then every second byte, and so on.
func shuffle(dst, src []byte, width int) {
	cells, done := len(src)/width, 0
	switch width {
	case 1:
		done = copy(dst, src)
	case 4:
		done = shuffleWords(dst, src)
	}
	for b := range width {
		plane := dst[b*cells:][:cells]
		for i := done; i < cells; i++ {
			plane[i] = src[i*width+b]
		}
	}
}

// shuffleWords transposes eight cells of four bytes at a time, in registers, and returns how many cells it did.
func shuffleWords(dst, src []byte) (done int) {
	const lowHalf, lowPairs, lowBytes = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	swap := func(a, b, mask uint64, shift int) (uint64, uint64) {
		t := (a>>shift ^ b) & mask
		return a ^ t<<shift, b ^ t
	}
	le, cells := binary.LittleEndian, len(src)/4
	for ; done+8 <= cells; done += 8 {
		in := src[4*done:][:32]
		// Word i is to hold cells i and i+4; each half is then a matrix of 4 by 4 bytes.
		w0, w1 := swap(le.Uint64(in), le.Uint64(in[16:]), lowHalf, 32)
		w2, w3 := swap(le.Uint64(in[8:]), le.Uint64(in[24:]), lowHalf, 32)
		w0, w2 = swap(w0, w2, lowPairs, 16)
		w1, w3 = swap(w1, w3, lowPairs, 16)
		w0, w1 = swap(w0, w1, lowBytes, 8)
		w2, w3 = swap(w2, w3, lowBytes, 8)
		le.PutUint64(dst[done:], w0)
		le.PutUint64(dst[cells+done:], w1)
		le.PutUint64(dst[2*cells+done:], w2)
		le.PutUint64(dst[3*cells+done:], w3)
	}
	return done
}
