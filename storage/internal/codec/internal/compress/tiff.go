package compress

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/image/tiff/lzw"
)

// LZW decompresses TIFF's kind of LZW.
func LZW(dst, src []byte) (int, error) {
	return drain(dst, unterminated{lzw.NewReader(bytes.NewReader(src), lzw.MSB, 8)})
}

// unterminated lets a stream stop without its end code, as some writers' do. The caller checks its length.
type unterminated struct{ io.Reader }

func (u unterminated) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// PackBits decompresses runs: a signed byte n, then n+1 bytes to copy, or one to repeat 1-n times.
func PackBits(dst, src []byte) (int, error) {
	const nothing = -128
	total := 0
	for len(src) > 1 { // a last byte alone is padding
		n := int(int8(src[0]))
		if src = src[1:]; n == nothing {
			continue
		}
		length := max(n, -n) + 1
		if length > len(dst)-total {
			return 0, io.ErrShortBuffer
		}
		run := dst[total:][:length]
		switch total += length; {
		case n < 0:
			for i := range run {
				run[i] = src[0]
			}
			src = src[1:]
		case length > len(src):
			return 0, io.ErrUnexpectedEOF
		default:
			src = src[copy(run, src):]
		}
	}
	return total, nil
}
