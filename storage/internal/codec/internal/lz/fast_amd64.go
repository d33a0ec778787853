//go:build amd64 && !noasm && !ravel_portable

package lz

import (
	"encoding/binary"
	"io"

	"github.com/pierrec/lz4/v4"
	"golang.org/x/sys/cpu"
)

const (
	minMatch, extended = 4, 15
	// A kernel is chosen for each stretch of the input. A block's start has nothing to match yet, and is unlike the rest.
	firstStretch, stretch = 1 << 10, 8 << 10
)

type kernel func(dst, src []byte, in, out, until int) (nextIn, nextOut int)

func decodeLZ4(dst, src []byte) (int, error) {
	if !cpu.X86.HasAVX2 {
		return lz4.UncompressBlock(src, dst)
	}
	in, out := 0, 0
	for until := firstStretch; ; until = in + stretch {
		if in, out = kernelFor(src[in:])(dst, src, in, out, until); in < until {
			return finishLZ4(dst, src, in, out)
		}
	}
}

// kernelFor samples the next sequences. Each kernel is up to twice as fast as the others on its own kind.
func kernelFor(src []byte) kernel {
	const samples, common = 32, 5
	literal, long := 0, 0
	for range samples {
		if len(src) <= extended+3 || src[0]>>4 == extended {
			return anySequences
		}
		literals := int(src[0] >> 4)
		isLong := int(src[0]&extended+1) >> 4
		literal, long, src = literal+min(literals, 1), long+isLong, src[3+literals+isLong:]
	}
	switch {
	case literal >= common:
		return anySequences
	case long >= common/2:
		return longMatches
	}
	return shortMatches
}

// finishLZ4 decodes a block from a sequence on, with every check:
//
//	| literals' length, 4 bits | match's length - 4, 4 bits | [more] | literals | distance, uint16 | [more] |
//
// If a length is 15, more bytes add to it until one is not 255. The last sequence has no match.
func finishLZ4(dst, src []byte, in, out int) (int, error) {
	length := func(nibble byte) int {
		n := int(nibble)
		for more := nibble == extended; more && n <= len(dst); in++ {
			if more = in < len(src); more {
				n, more = n+int(src[in]), src[in] == 255
			}
		}
		return n
	}
	for in < len(src) {
		token := src[in]
		in++
		n := length(token >> 4)
		if n > len(dst)-out {
			return 0, io.ErrShortBuffer
		}
		if n > len(src)-in {
			break
		}
		copy(dst[out:], src[in:in+n])
		if in, out = in+n, out+n; in == len(src) {
			return out, nil
		}
		if len(src)-in < 2 {
			break
		}
		distance := int(binary.LittleEndian.Uint16(src[in:]))
		in += 2
		n = length(token&extended) + minMatch
		if err := Match(dst, out, distance, n); err != nil {
			return 0, err
		}
		out += n
	}
	return 0, io.ErrUnexpectedEOF
}
