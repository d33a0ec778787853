package filter

import (
	"errors"
	"io"
)

// decodeLZF reads a sequence of
//
//	000LLLLL | L+1 bytes              literal bytes
//	LLLDDDDD DDDDDDDD                 L+2 bytes from D+1 back
//	111DDDDD LLLLLLLL DDDDDDDD        L+9 bytes from D+1 back
func decodeLZF(dst, src []byte) (n int, err error) {
	for len(src) > 0 {
		kind, low := int(src[0]>>5), int(src[0]&31)
		size, length := 2, kind+2
		switch kind {
		case 0:
			size, length = low+2, low+1
		case 7:
			size = 3
		}
		if len(src) < size {
			return 0, io.ErrUnexpectedEOF
		}
		if kind == 7 {
			length += int(src[1])
		}
		if length > len(dst)-n {
			return 0, io.ErrShortBuffer
		}
		if kind == 0 {
			n += copy(dst[n:], src[1:size])
		} else {
			from, end := n-(low<<8|int(src[size-1]))-1, n+length
			if from < 0 {
				return 0, errors.New("a match starts before the data")
			}
			for n < end { // a match may overlap itself
				n += copy(dst[n:end], dst[from:n])
			}
		}
		src = src[size:]
	}
	return n, nil
}
