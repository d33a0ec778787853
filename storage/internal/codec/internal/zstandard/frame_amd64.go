//go:build amd64 && !noasm && !ravel_portable

package zstandard

import (
	"encoding/binary"
	"sync"

	"golang.org/x/sys/cpu"
)

const (
	frameMagic     = 0xFD2FB528
	skippableMagic = 0x184D2A50 // with any low four bits
	maxBlockBytes  = 128 << 10
	everyByte      = 0x0101010101010101
)

// The kinds of blocks, and of their literals.
const (
	raw = iota
	run
	compressed
)

// decoder holds what the blocks of a frame hand on to each other.
type decoder struct {
	progress
	tables     [3]table
	accuracies [3]int // of each table, or noTable
	huffman    huffmanTable
	hasHuffman bool
	literals   [maxBlockBytes + literalsMargin]byte
}

var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Decode decompresses all the frames of src, and returns the length of the result.
// It writes only within dst, which holds nothing of use if it declines.
func Decode(dst, src []byte) (n int, ok bool) {
	if !hasKernels {
		return 0, false
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	for len(src) >= 8 {
		var read, written int
		switch magic := binary.LittleEndian.Uint32(src); {
		case magic&^15 == skippableMagic:
			read = 8 + littleEndian(src[4:8])
			ok = read <= len(src)
		case magic == frameMagic:
			read, written, ok = d.frame(dst[n:], src)
		default:
			ok = false
		}
		if !ok {
			return 0, false
		}
		src, n = src[read:], n+written
	}
	return n, len(src) == 0
}

func littleEndian(field []byte) (n int) {
	for i, b := range field {
		n |= int(b) << (8 * i)
	}
	return n
}

type frameHeader struct {
	length, blockBytes, contentBytes int
	hasSize, hasChecksum             bool
}

// parseFrameHeader reads | magic | flags | [window] | [dictionary] | [content's size] |
func parseFrameHeader(src []byte) (h frameHeader, ok bool) {
	const checksum, reserved, singleSegment = 1 << 2, 1 << 3, 1 << 5
	flags := src[4]
	windowBytes, dictionaryBytes, sizeBytes := 1, [...]int{0, 1, 2, 4}[flags&3], [...]int{0, 2, 4, 8}[flags>>6]
	if flags&singleSegment != 0 {
		windowBytes, sizeBytes = 0, max(sizeBytes, 1)
	}
	h.length = 5 + windowBytes + dictionaryBytes + sizeBytes
	if flags&reserved != 0 || h.length > len(src) || littleEndian(src[5+windowBytes:][:dictionaryBytes]) != 0 {
		return h, false
	}
	h.hasSize, h.hasChecksum = sizeBytes > 0, flags&checksum != 0
	if h.contentBytes = littleEndian(src[h.length-sizeBytes : h.length]); sizeBytes == 2 {
		h.contentBytes += 256
	}
	window := h.contentBytes
	if windowBytes > 0 {
		window = (8 + int(src[5]&7)) << (7 + src[5]>>3)
	}
	const minWindow = 1 << 10
	h.blockBytes = min(max(window, minWindow), maxBlockBytes)
	return h, h.contentBytes >= 0
}

func (d *decoder) frame(dst, src []byte) (read, written int, ok bool) {
	h, ok := parseFrameHeader(src)
	if !ok || h.contentBytes > len(dst) {
		return 0, 0, false
	}
	d.out, d.recent = 0, [4]uint32{1, 4, 8}
	d.hasHuffman, d.accuracies = false, [3]int{noTable, noTable, noTable}
	read = h.length
	for last := false; !last; {
		before := d.out
		if read, last, ok = d.block(dst, src, read); !ok || d.out-before > h.blockBytes {
			return 0, 0, false
		}
	}
	if h.hasChecksum {
		if read += 4; read > len(src) || binary.LittleEndian.Uint32(src[read-4:]) != uint32(xxh64(dst[:d.out])) {
			return 0, 0, false
		}
	}
	return read, d.out, !h.hasSize || d.out == h.contentBytes
}

// block decodes the one that starts at src[at]: | is last, 1 bit | kind, 2 bits | size, 21 bits | content |
func (d *decoder) block(dst, src []byte, at int) (end int, last, ok bool) {
	if at += 3; at > len(src) {
		return 0, false, false
	}
	header := littleEndian(src[at-3 : at])
	last, kind, size := header&1 != 0, header>>1&3, header>>3
	if end = at + size; kind == run {
		end = at + 1
	}
	switch {
	case end > len(src) || size > maxBlockBytes:
	case kind == raw:
		ok = d.emit(dst, src[at:end])
	case kind == run && size <= len(dst)-d.out:
		fill(dst[d.out:][:size], src[at])
		d.out, ok = d.out+size, true
	case kind == compressed:
		literals, rest, valid := d.readLiterals(src[:end], at)
		ok = valid && d.sequences(dst, literals, src[:end], end-len(rest))
	}
	return end, last, ok
}

// emit appends bytes to the output, if they fit.
func (d *decoder) emit(dst, data []byte) bool {
	n := copy(dst[d.out:], data)
	d.out += n
	return n == len(data)
}

func fill(dst []byte, value byte) {
	const seed = 64 // from here on, doubling is faster
	done := 0
	for ; done+8 <= min(len(dst), seed); done += 8 {
		binary.LittleEndian.PutUint64(dst[done:], uint64(value)*everyByte)
	}
	for ; done < min(len(dst), seed); done++ {
		dst[done] = value
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}
