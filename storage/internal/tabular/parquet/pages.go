package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// pages steps through the pages of one chunk. What it returns is valid until its next call.
type pages struct {
	input   *part.Reader
	codec   meta.Codec
	at, end int64 // in the file: of the next header or body, and of the chunk
	header  meta.PageHeader

	ahead           []byte // what has been read from at onwards
	stored, decoded pool.Buffer
	held            [2]int // the sizes of those two
}

func (p *pages) release() {
	p.stored.Release()
	p.decoded.Release()
}

// peek returns the next n bytes or more. It reads ahead only within the chunk.
func (p *pages) peek(n int) ([]byte, error) {
	if n <= len(p.ahead) {
		return p.ahead, nil
	}
	if int64(n) > p.input.Size()-p.at {
		return nil, errors.New("a page runs past the end of the file")
	}
	const nextHeader = 256
	size := max(n, int(min(int64(max(n+nextHeader, p.input.BufferSize())), p.end-p.at)))
	var fresh pool.Buffer
	window := fresh.Take(size)
	kept := copy(window, p.ahead)
	p.stored.Release()
	p.stored, p.held[0], p.ahead = fresh, size, window
	_, err := p.input.ReadAt(window[kept:], p.at+int64(kept))
	return window, err
}

func (p *pages) skip(n int) { p.at, p.ahead = p.at+int64(n), p.ahead[min(n, len(p.ahead)):] }

// next reads a header. The caller then reads or skips its body.
func (p *pages) next() error {
	if p.at >= p.end {
		return errors.New("it has fewer values than rows")
	}
	for want := 1; ; {
		window, err := p.peek(want)
		if err != nil {
			return err
		}
		n, err := p.header.Decode(window)
		if left := min(p.input.Size()-p.at, limits.TextBytes); errors.Is(err, io.ErrUnexpectedEOF) && int64(len(window)) < left {
			want = int(min(int64(4*len(window)), left))
			continue
		}
		if err == nil && (p.header.StoredBytes < 0 || p.header.DecodedBytes < 0) {
			err = errors.New("its size is negative")
		}
		if err != nil {
			return fmt.Errorf("the header of the page at byte %d: %w", p.at, err)
		}
		p.skip(n)
		return nil
	}
}

// body returns the page as it is stored.
func (p *pages) body() ([]byte, error) {
	size := int(p.header.StoredBytes)
	window, err := p.peek(size)
	if err != nil {
		return nil, err
	}
	if p.header.CRC != nil && uint32(*p.header.CRC) != crc32.ChecksumIEEE(window[:size]) {
		return nil, fmt.Errorf("the checksum of the page at byte %d does not match", p.at)
	}
	p.skip(size)
	return window[:size], nil
}

// contents returns the page, decompressed.
func (p *pages) contents() ([]byte, error) {
	stored, err := p.body()
	if err != nil {
		return nil, err
	}
	return p.decompress(stored, int(p.header.DecodedBytes))
}

func (p *pages) decompress(stored []byte, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if p.codec == meta.Uncompressed && size == len(stored) {
		return stored, nil
	}
	stage, ratio, err := decompressor(p.codec)
	if err != nil {
		return nil, err
	}
	if size < 0 || size/ratio > len(stored) || stage == nil {
		return nil, fmt.Errorf("a page of %d bytes cannot hold %d", len(stored), size)
	}
	p.held[1] = size
	decoded := p.decoded.Take(size)
	n, err := stage.Decode(decoded, stored)
	if err == nil && n != size {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stage.Name(), err)
	}
	return decoded, nil
}

// decompressor also returns a ratio that the codec cannot pass, so that a small page cannot ask for much memory.
func decompressor(c meta.Codec) (stage codec.Stage, ratio int, err error) {
	switch c {
	case meta.Uncompressed:
		return nil, 1, nil
	case meta.Snappy:
		return codec.Snappy(), 32, nil
	case meta.Gzip:
		return codec.Gzip(), 1 << 11, nil
	case meta.Brotli:
		return codec.Brotli(), 1 << 21, nil
	case meta.LegacyLZ4:
		return codec.Compressor("LZ4", legacyLZ4), 256, nil
	case meta.Zstd:
		return codec.Zstd(), 1 << 16, nil
	case meta.LZ4:
		return codec.RawLZ4(), 256, nil
	case meta.LZO:
		return nil, 0, fault.New(fault.ErrUnsupported, "LZO compression is not supported")
	default:
		return nil, 0, fault.New(fault.ErrUnsupported, "Parquet's compression number %d is not supported", c)
	}
}

// legacyLZ4 reads a codec that writers took in two ways: as Hadoop's frames, and as one bare block.
func legacyLZ4(dst, src []byte) (int, error) {
	if hadoopLZ4(dst, src) {
		return len(dst), nil
	}
	return codec.RawLZ4().Decode(dst, src)
}

// hadoopLZ4 reports whether src is frames that fill dst. The sizes are big-endian uint32s.
//
//	| decoded size | stored size | block | stored size | block | … | decoded size | …
func hadoopLZ4(dst, src []byte) bool {
	size := func(most int) (int, bool) {
		if len(src) < 4 {
			return 0, false
		}
		n := int64(binary.BigEndian.Uint32(src))
		src = src[4:]
		return int(n), n <= int64(most)
	}
	for len(src) > 0 {
		left, ok := size(len(dst))
		if !ok {
			return false
		}
		for left > 0 {
			stored, ok := size(len(src) - 4)
			if !ok {
				return false
			}
			n, err := codec.RawLZ4().Decode(dst[:left], src[:stored])
			if err != nil {
				return false
			}
			dst, src, left = dst[n:], src[stored:], left-n
		}
	}
	return len(dst) == 0
}
