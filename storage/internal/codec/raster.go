package codec

import (
	"io"
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/compress"
)

// LZW is TIFF's kind of LZW, whose codes widen one step early.
func LZW() Stage { return Compressor("LZW", compress.LZW) }

// RunLengths is what TIFF calls PackBits.
func RunLengths() Stage { return runLengths{Compressor("PackBits", compress.PackBits)} }

type runLengths struct{ Stage }

// MaxEncodedSize allows for rows of one byte, each with its count.
func (runLengths) MaxEncodedSize(n int) int64 { return 2*int64(n) + compressorOverhead }

// Row is a line of an image: Pixels of Samples side by side, each of Size bytes.
type Row struct{ Pixels, Samples, Size int }

// Bytes returns the length of a row.
func (r Row) Bytes() int { return r.Pixels * r.Samples * r.Size }

type reversedBits struct{}

// ReversedBits is bytes that were filled from their lowest bit.
func ReversedBits() Stage { return reversedBits{} }

func (reversedBits) Name() string          { return "reversed bits" }
func (reversedBits) EncodedSize(n int) int { return n }

func (reversedBits) Decode(dst, src []byte) (int, error) {
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	for i, b := range src {
		dst[i] = bits.Reverse8(b)
	}
	return len(src), nil
}

type packedRows struct {
	Row
	bits int
}

// PackedRows is unsigned samples of up to 32 bits, packed from the top bit. Each row starts a new byte.
func PackedRows(row Row, bits int) Stage { return packedRows{row, bits} }

func (packedRows) Name() string            { return "packed bits" }
func (s packedRows) EncodedSize(n int) int { return n / s.Bytes() * s.packedBytes() }
func (s packedRows) packedBytes() int      { return (s.Pixels*s.Samples*s.bits + 7) / 8 }

func (s packedRows) Decode(dst, src []byte) (int, error) {
	rows := len(src) / s.packedBytes()
	if rows*s.Bytes() > len(dst) {
		return 0, io.ErrShortBuffer
	}
	for row := range rows {
		in, out := src[row*s.packedBytes():], dst[row*s.Bytes():]
		switch n := s.Pixels * s.Samples; s.Size {
		case 1:
			unpackBits(out[:n], in, uint(s.bits))
		case 2:
			unpackBits(wordsOf[uint16](out)[:n], in, uint(s.bits))
		default:
			unpackBits(wordsOf[uint32](out)[:n], in, uint(s.bits))
		}
	}
	return rows * s.Bytes(), nil
}

func unpackBits[W simd.Word](dst []W, src []byte, width uint) {
	var window uint64
	var held uint
	next, mask := 0, uint64(1)<<width-1
	for i := range dst {
		for ; held < width; held, next = held+8, next+1 {
			window = window<<8 | uint64(src[next])
		}
		held -= width
		dst[i] = W(window >> held & mask)
	}
}

type padded struct {
	Stage
	least, size int
}

// Padded is a compressor of at least some bytes, followed up to a size by zeros in place of the rows below an image.
func Padded(compressor Stage, least, size int) Stage { return padded{compressor, least, size} }

func (p padded) Scratch(n int) int64 { return scratchOf(p.Stage, n) }

func (p padded) Decode(dst, src []byte) (int, error) {
	n, err := p.Stage.Decode(dst, src)
	switch {
	case err != nil || n < p.least:
		return n, err
	case len(dst) < p.size:
		return 0, io.ErrShortBuffer
	}
	clear(dst[n:p.size])
	return p.size, nil
}
