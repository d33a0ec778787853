package packing

import "math/bits"

// CountPresent returns how many of a bitmap's first n bits are set.
func CountPresent(bitmap []byte, n int) (present int) {
	for _, b := range bitmap[:n/8] {
		present += bits.OnesCount8(b)
	}
	if n%8 > 0 {
		present += bits.OnesCount8(bitmap[n/8] >> (8 - n%8))
	}
	return present
}

// Spread moves the values at the end of cells to where a bitmap has its ones, and makes the rest missing.
func Spread(cells []float32, present int, bitmap []byte) {
	from, none := len(cells)-present, missing()
	for i := 0; i < len(cells); i += 8 {
		eight := cells[i:min(i+8, len(cells))]
		if bitmap[i/8] == 0xff {
			from += copy(eight, cells[from:])
			continue
		}
		for j := range eight {
			value := none
			if bitmap[i/8]<<j&0x80 != 0 {
				value = cells[from]
				from++
			}
			eight[j] = value
		}
	}
}
