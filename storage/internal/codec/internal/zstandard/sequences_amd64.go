//go:build amd64 && !noasm && !ravel_portable

package zstandard

import (
	"encoding/binary"
	"math/bits"

	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

// progress is where the kernel stands in a block.
type progress = struct {
	in, held     int // the stream is read backwards: next are the low `held` bits of the word at src[in]
	out, literal int
	left         int // sequences
	states       [3]int
	recent       [4]uint32 // three offsets, and a lane for the kernel's use
}

// sequences decodes the second section of a block, which is src[at:]. The frame's
// headers come before it, so a word that ends within it starts within src.
func (d *decoder) sequences(dst, literals, src []byte, at int) bool {
	count, section, ok := sequenceCount(src[at:])
	if !ok || count == 0 {
		return ok && len(section) == 0 && d.emit(dst, literals)
	}
	stream, ok := d.readTables(section)
	if !ok || len(stream) == 0 || stream[len(stream)-1] == 0 {
		return false
	}
	d.left, d.literal, d.in = count, 0, len(src)-8
	word := binary.LittleEndian.Uint64(src[d.in:])
	d.held = bits.Len64(word) - 1 // the highest set bit marks the start
	for i, accuracy := range d.accuracies {
		d.held -= accuracy
		d.states[i] = int(word>>d.held) & (1<<accuracy - 1)
	}
	for d.left > 0 {
		literalLength, matchLength := sequencesAVX2(dst, literals, src, &d.tables, &d.progress)
		if d.in < 0 || matchLength > 0 && !d.copyExactly(dst, literals, literalLength, matchLength) {
			return false
		}
	}
	return 8*d.in+d.held == 8*(len(src)-len(stream)) && d.emit(dst, literals[d.literal:])
}

func sequenceCount(section []byte) (count int, rest []byte, ok bool) {
	switch {
	case len(section) >= 1 && section[0] < 128:
		return int(section[0]), section[1:], true
	case len(section) >= 2 && section[0] < 255:
		return int(section[0]-128)<<8 + int(section[1]), section[2:], true
	case len(section) >= 3:
		return 0x7F00 + littleEndian(section[1:3]), section[3:], true
	}
	return 0, nil, false
}

// copyExactly does a sequence that the kernel would not, with every check.
func (d *decoder) copyExactly(dst, literals []byte, literalLength, matchLength int) bool {
	if literalLength > len(literals)-d.literal || !d.emit(dst, literals[d.literal:][:literalLength]) {
		return false
	}
	err := lz.Match(dst, d.out, int(d.recent[0]), matchLength)
	d.literal, d.out = d.literal+literalLength, d.out+matchLength
	return err == nil
}
