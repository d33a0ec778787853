package inflate

import "math/bits"

// An entry says what a code means, and how many bits it takes:
//
//	31       16 15    12 11          8 7                         0
//	|  value   | flags  | code's bits | those and its extra bits |
//
// The value is a literal, the base of a length or a distance, or the start of a
// subtable. For a subtable, the field of the code's bits holds its index's width.
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isSubtable
	isEnd
	isInvalid
)

func (e entry) value() int     { return int(e >> 16) }
func (e entry) taken() uint    { return uint(e & 63) }
func (e entry) codeBits() uint { return uint(e >> 8 & 15) }

// plusExtra adds the extra bits, from a word that starts with the code.
func (e entry) plusExtra(word uint64) int {
	return e.value() + int(word&(1<<e.taken()-1)>>e.codeBits())
}

const (
	maxCodeBits = 15

	litLenSymbols, litLenBits     = 288, 11
	distanceSymbols, distanceBits = 32, 8
	lengthSymbols, lengthBits     = 19, 7

	// tableSize holds a first level and every subtable: each has two codes or more.
	tableSize = 1 << 13
)

// table is indexed by the next bits of input. Longer codes go on in subtables.
type table [tableSize]entry

func (t *table) descend(e entry, word uint64) entry {
	return t[(e.value()+int(word&(1<<e.codeBits()-1)))&(tableSize-1)]
}

func meaning(value, extraBits int) entry { return entry(value<<16 | extraBits) }

func litLenMeaning(symbol int) entry {
	switch code := symbol - 257; {
	case symbol < 256:
		return meaning(symbol, 0) | isLiteral
	case symbol == 256:
		return isEnd
	case symbol == 285:
		return meaning(258, 0)
	case symbol > 285:
		return isInvalid
	case code < 4:
		return meaning(3+code, 0)
	default:
		return meaning(3+(4+code%4)<<(code/4-1), code/4-1)
	}
}

func distanceMeaning(symbol int) entry {
	switch {
	case symbol < 2:
		return meaning(1+symbol, 0)
	case symbol < 30:
		return meaning(1+(2+symbol%2)<<(symbol/2-1), symbol/2-1)
	}
	return isInvalid
}

func lengthMeaning(symbol int) entry { return meaning(symbol, 0) }

// build fills the table from the length of each symbol's code, and reports whether those form a code.
func (t *table) build(lengths []uint8, width uint, meaningOf func(symbol int) entry) bool {
	var count, next [maxCodeBits + 2]int
	for _, n := range lengths {
		count[n]++
	}
	unused, longest := 1, uint(0)
	for n := uint(1); n <= maxCodeBits; n++ {
		if unused = 2*unused - count[n]; count[n] > 0 {
			longest = n
		}
		next[n+1] = next[n] + count[n]
	}
	// As in zlib, only a code of one symbol or none may leave some bits without a meaning.
	if unused < 0 || unused > 0 && longest > 1 {
		return false
	}
	var sorted [litLenSymbols]uint16
	for symbol, n := range lengths {
		if n > 0 {
			sorted[next[n]] = uint16(symbol)
			next[n]++
		}
	}

	// The first level starts with one entry, and doubles as the codes get longer.
	t[0] = isInvalid
	symbols, code, end, prefix := sorted[:], 0, 1<<width, -1
	for n := uint(1); n <= max(width, longest); n++ {
		if code <<= 1; n <= width {
			copy(t[1<<(n-1):1<<n], t[:])
		}
		for _, symbol := range symbols[:count[n]] {
			index, e := int(bits.Reverse16(uint16(code))>>(16-n)), meaningOf(int(symbol))
			if code++; n <= width {
				t[index] = e + entry(n<<8|n)
				continue
			}
			rest, size := n-width, 1<<(longest-width)
			if index&(1<<width-1) != prefix {
				prefix = index & (1<<width - 1)
				t[prefix] = entry(end<<16) | isSubtable | entry((longest-width)<<8|width)
				end += size
			}
			for at := end - size + index>>width; at < end; at += 1 << rest {
				t[at] = e + entry(rest<<8|rest)
			}
		}
		symbols = symbols[count[n]:]
	}
	return true
}
