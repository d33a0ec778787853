package codec

import (
	"encoding/binary"
	"io"

	"github.com/ravelsql/ravel/storage/internal/codec/blosc"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/compress"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/inflate"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

type compressor struct {
	name       string
	decompress compress.Func
	compress   compressFunc // nil if it cannot be written
	level      int
}

// Compressor makes a stage of a function that behaves as Stage.Decode does.
func Compressor(name string, decode func(dst, src []byte) (int, error)) Stage {
	return compressor{name: name, decompress: decode}
}

func (c compressor) Name() string                        { return c.name }
func (compressor) EncodedSize(int) int                   { return Varies }
func (c compressor) Decode(dst, src []byte) (int, error) { return c.decompress(dst, src) }

// Zstd is Zstandard.
func Zstd() Stage {
	return compressor{name: "Zstandard", decompress: compress.Zstd, compress: writeZstd}
}

// Zlib is deflate in zlib's framing, which HDF5 calls deflate.
func Zlib() Stage { return compressor{name: "zlib", decompress: inflate.Zlib, compress: writeZlib} }

// Gzip is deflate in gzip's framing.
func Gzip() Stage { return compressor{name: "gzip", decompress: inflate.Gzip, compress: writeGzip} }

// Bzip2 is bzip2.
func Bzip2() Stage { return compressor{name: "bzip2", decompress: compress.Bzip2} }

// LZMA is the xz format, or the older "alone" format.
func LZMA() Stage { return compressor{name: "LZMA", decompress: compress.LZMA} }

// LZMAFilter is one filter of a raw LZMA stream.
type LZMAFilter = compress.LZMAFilter

// RawLZMA is a stream with no framing, written through the given filters.
func RawLZMA(filters []LZMAFilter) Stage {
	return compressor{name: "LZMA", decompress: compress.RawLZMA(filters)}
}

// LZ4 is the framing of numcodecs: a little-endian uint32 of the decoded size, then one block.
func LZ4() Stage { return compressor{name: "LZ4", decompress: decodeSizedLZ4, compress: writeSizedLZ4} }

func decodeSizedLZ4(dst, src []byte) (int, error) {
	if len(src) < 4 {
		return 0, io.ErrUnexpectedEOF
	}
	size := int64(binary.LittleEndian.Uint32(src))
	const maxRatio = 255
	switch {
	case size > maxRatio*int64(len(src)):
		return 0, io.ErrUnexpectedEOF
	case size > int64(len(dst)):
		return 0, io.ErrShortBuffer
	}
	n, err := lz.LZ4(dst[:size], src[4:])
	if err == nil && int64(n) != size {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

type bloscStage struct {
	name, description string
	how               bloscSettings
}

// Blosc is Blosc 1. Each chunk says how to decode it, so the arguments only describe
// it, to users and to a writer: a compressor such as "lz4", and a shuffle of 0 (none), 1 (bytes) or 2 (bits).
func Blosc(compressor string, shuffle int) Stage {
	name, how := "Blosc", bloscSettings{Compressor: compressor, Shuffle: shuffle}
	switch compressor {
	case "blosclz":
		name = "Blosc-BloscLZ"
	case "lz4", "lz4hc":
		name = "Blosc-LZ4"
	case "snappy":
		name = "Blosc-Snappy"
	case "zlib":
		name = "Blosc-zlib"
	case "zstd":
		name = "Blosc-Zstandard"
	}
	switch shuffle {
	case 1:
		return bloscStage{name, name + ", shuffle", how}
	case 2:
		return bloscStage{name, name + ", bit shuffle", how}
	}
	return bloscStage{name, name, how}
}

func (s bloscStage) Name() string      { return s.name }
func (bloscStage) EncodedSize(int) int { return Varies }

func (bloscStage) Decode(dst, src []byte) (int, error) {
	var frame blosc.Reader
	defer frame.Close()
	if err := frame.Open(Bytes(src)); err != nil {
		return 0, err
	}
	if frame.Len() > len(dst) {
		return 0, io.ErrShortBuffer
	}
	data, _, err := frame.Read(0, frame.Len(), dst)
	return copy(dst, data), err
}
