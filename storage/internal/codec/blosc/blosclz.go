package blosc

import (
	"io"

	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

const (
	maxLiteralRun   = 32
	longMatch       = 7
	maxNearDistance = 1 << 13
)

// decodeBloscLZ decompresses a series of literal runs and matches:
//
//	000nnnnn  bytes…                n+1 literal bytes; the first token always is this
//	lllddddd  [more…]  dddddddd     a match of l+2 bytes from d+1 back
//
// If l is 7, further bytes add to it until one is not 255. If d is all ones,
// a big-endian uint16 follows and adds to it.
func decodeBloscLZ(dst, src []byte) (int, error) {
	in, out := 0, 0
	for in < len(src) {
		token := int(src[in])
		if in == 0 {
			token %= maxLiteralRun
		}
		in++
		if token < maxLiteralRun {
			n := token + 1
			if n > len(src)-in {
				return 0, io.ErrUnexpectedEOF
			}
			if n > len(dst)-out {
				return 0, io.ErrShortBuffer
			}
			copy(dst[out:], src[in:in+n])
			in, out = in+n, out+n
			continue
		}
		length := token>>5 + 2
		for more := token>>5 == longMatch; more && in < len(src); in++ {
			length += int(src[in])
			more = src[in] == 255
		}
		if in == len(src) {
			return 0, io.ErrUnexpectedEOF
		}
		distance := (token&31)<<8 + int(src[in]) + 1
		in++
		if distance == maxNearDistance {
			if len(src)-in < 2 {
				return 0, io.ErrUnexpectedEOF
			}
			distance += int(src[in])<<8 + int(src[in+1])
			in += 2
		}
		if err := lz.Match(dst, out, distance, length); err != nil {
			return 0, err
		}
		out += length
	}
	return out, nil
}
