package inflate

import "encoding/binary"

// The fast loop keeps this far from the ends, so that it can read and write whole words.
const (
	inputMargin  = 16
	outputMargin = 320
)

// fastSymbolsGo decodes symbols until it comes near the end of a buffer, or to one
// that is rare: the end of the block, a long code or a mistake. It leaves that one unread.
func (d *decoder) fastSymbolsGo() {
	le := binary.LittleEndian
	src, dst, in, out, word, held := d.src, d.dst, d.in, d.out, d.word, d.held
	for in < len(src)-inputMargin && out < len(dst)-outputMargin {
		word |= le.Uint64(src[in:]) << (held & 63)
		in, held = in+int(7-held>>3), held|56
		e := d.litLen[word&(1<<litLenBits-1)]
		if e&isLiteral != 0 {
			for held >= litLenBits && e&isLiteral != 0 {
				dst[out] = e.lead()
				out += e.leads()
				dst[out] = e.literal()
				out, word, held = out+1, word>>e.taken(), held-e.taken()
				e = d.litLen[word&(1<<litLenBits-1)]
			}
			continue
		}
		length, rest := e.length(word), word>>e.taken()
		far := d.distance[rest&(1<<distanceBits-1)]
		distance := far.distance(rest)
		if (e|far)&(isSubtable|isStop) != 0 || distance > out {
			break
		}
		word, held = rest>>far.taken(), held-e.taken()-far.taken()
		dst[out] = e.lead()
		out += e.leads()
		// Each copy is right for as many bytes as the match is distant.
		for at, step := out, min(distance, 8); at < out+length; at += step {
			le.PutUint64(dst[at:], le.Uint64(dst[at-distance:]))
		}
		out += length
	}
	d.in, d.out, d.word, d.held = in, out, word, held
}
