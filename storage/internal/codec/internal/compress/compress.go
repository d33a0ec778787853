// Package compress gives the general-purpose decompressors one shape, and pools their state.
package compress

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/internal/zstandard"
)

// Func decompresses src into dst and returns the length of the result, or
// io.ErrShortBuffer if that is more than len(dst). It may use dst's spare capacity.
type Func func(dst, src []byte) (int, error)

var zstdDecoders sync.Pool

// Zstd decompresses Zstandard frames, which need not state their size.
func Zstd(dst, src []byte) (int, error) {
	if n, ok := zstandard.Decode(dst, src); ok {
		return n, nil
	}
	decoder, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		decoder, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return 0, err
		}
	}
	defer zstdDecoders.Put(decoder)
	out, err := decoder.DecodeAll(src, dst[:0:min(cap(dst), len(dst)+pool.Slack)])
	if len(out) > len(dst) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return 0, io.ErrShortBuffer
	}
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out) // the library moved to a buffer of its own
	}
	return len(out), err
}

// Bzip2 decompresses bzip2 streams.
func Bzip2(dst, src []byte) (int, error) {
	return drain(dst, bzip2.NewReader(bytes.NewReader(src)))
}

// Brotli decompresses a Brotli stream.
func Brotli(dst, src []byte) (int, error) {
	return drain(dst, brotli.NewReader(bytes.NewReader(src)))
}

// Snappy decompresses one Snappy block.
func Snappy(dst, src []byte) (int, error) {
	n, err := s2.DecodedLen(src)
	if err != nil {
		return 0, err
	}
	if n > len(dst) {
		return 0, io.ErrShortBuffer
	}
	_, err = s2.Decode(dst, src)
	return n, err
}

// drain reads r to its end, which is where it verifies its checksum.
func drain(dst []byte, r io.Reader) (int, error) {
	for total := 0; ; {
		room := dst[total:]
		if len(room) == 0 {
			if room = room[:cap(room)]; len(room) == 0 {
				room = make([]byte, 1)
			}
		}
		n, err := r.Read(room)
		switch total += n; {
		case total > len(dst):
			return 0, io.ErrShortBuffer
		case errors.Is(err, io.EOF):
			return total, nil
		case err != nil:
			return 0, err
		}
	}
}
