package codec

import (
	"github.com/ravelsql/ravel/storage/internal/codec/internal/compress"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

// Snappy is one Snappy block.
func Snappy() Stage { return compressor{name: "Snappy", decompress: compress.Snappy} }

// RawLZ4 is one LZ4 block, with no framing.
func RawLZ4() Stage { return compressor{name: "LZ4", decompress: lz.LZ4} }

// Brotli is Brotli.
func Brotli() Stage { return compressor{name: "Brotli", decompress: compress.Brotli} }
