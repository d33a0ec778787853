package compress

import "encoding/binary"

// Shuffle stores the first byte of every cell, then every second byte, and so on. Bytes after the last cell stay.
func Shuffle(dst, src []byte, width int) {
	cells, done := len(src)/width, 0
	switch width {
	case 1:
		done = copy(dst, src)
	case 4:
		done = shuffleWords(dst, src)
	}
	for b := range width {
		plane := dst[b*cells:][:cells]
		for i := done; i < cells; i++ {
			plane[i] = src[i*width+b]
		}
	}
	copy(dst[cells*width:], src[cells*width:])
}

// shuffleWords transposes eight cells of four bytes at a time, in registers, and returns how many cells it did.
func shuffleWords(dst, src []byte) (done int) {
	const lowHalf, lowPairs, lowBytes = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	swap := func(a, b, mask uint64, shift int) (uint64, uint64) {
		t := (a>>shift ^ b) & mask
		return a ^ t<<shift, b ^ t
	}
	le, cells := binary.LittleEndian, len(src)/4
	for ; done+8 <= cells; done += 8 {
		in := src[4*done:][:32]
		// Word i is to hold cells i and i+4; each half is then a matrix of 4 by 4 bytes.
		w0, w1 := swap(le.Uint64(in), le.Uint64(in[16:]), lowHalf, 32)
		w2, w3 := swap(le.Uint64(in[8:]), le.Uint64(in[24:]), lowHalf, 32)
		w0, w2 = swap(w0, w2, lowPairs, 16)
		w1, w3 = swap(w1, w3, lowPairs, 16)
		w0, w1 = swap(w0, w1, lowBytes, 8)
		w2, w3 = swap(w2, w3, lowBytes, 8)
		le.PutUint64(dst[done:], w0)
		le.PutUint64(dst[cells+done:], w1)
		le.PutUint64(dst[2*cells+done:], w2)
		le.PutUint64(dst[3*cells+done:], w3)
	}
	return done
}
