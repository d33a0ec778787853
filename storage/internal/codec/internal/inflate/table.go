package inflate

import "math/bits"

// An entry says what a code means, and how many bits it takes:
//
//	31       16 15    12 11          8 7                         0
//	|  value   | flags  | code's bits | those and its extra bits |
//
// The value is the base of a distance or the start of a subtable, or in its low byte a literal or the
// base of a length, less minMatch. For a subtable, the field of the code's bits holds its index's width.
//
// A literal or a length may have a lead: a literal that comes before it, in the value's high byte, whose bits
// count as part of the code. In noisy numbers it is chance whether a match has one, so no branch must ask.
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isSubtable
	isStop // the end of the block, or no meaning
	hasLead

	endOfBlock, invalid = isStop, isStop | 1<<16
)

const minMatch = 3

func (e entry) value() int      { return int(e >> 16) }
func (e entry) taken() uint     { return uint(e & 63) }
func (e entry) codeBits() uint  { return uint(e >> 8 & 15) }
func (e entry) literal() byte   { return byte(e >> 16) }
func (e entry) lead() byte      { return byte(e >> 24) }
func (e entry) leads() int      { return int(e & hasLead / hasLead) }
func (e entry) isInvalid() bool { return e&isStop != 0 && e.value() != 0 }

// These read the extra bits from a word that starts with the code.
func (e entry) extra(word uint64) int    { return int(word & (1<<e.taken() - 1) >> e.codeBits()) }
func (e entry) length(word uint64) int   { return minMatch + int(e.literal()) + e.extra(word) }
func (e entry) distance(word uint64) int { return e.value() + e.extra(word) }

const (
	maxCodeBits = 15

	litLenSymbols, litLenBits     = 288, 12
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
		return endOfBlock
	case symbol == 285:
		return meaning(258-minMatch, 0)
	case symbol > 285:
		return invalid
	case code < 4:
		return meaning(code, 0)
	default:
		return meaning((4+code%4)<<(code/4-1), code/4-1)
	}
}

func distanceMeaning(symbol int) entry {
	switch {
	case symbol < 2:
		return meaning(1+symbol, 0)
	case symbol < 30:
		return meaning(1+(2+symbol%2)<<(symbol/2-1), symbol/2-1)
	}
	return invalid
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
	t[0] = invalid
	var firstLevel codes
	symbols, code, end, prefix := sorted[:], 0, 1<<width, -1
	for n := uint(1); n <= max(width, longest); n++ {
		if code <<= 1; n <= width {
			copy(t[1<<(n-1):1<<n], t[:])
			firstLevel.ends[n] = firstLevel.ends[n-1]
			t.addLeads(&firstLevel, n)
		}
		for _, symbol := range symbols[:count[n]] {
			index, e := int(bits.Reverse16(uint16(code))>>(16-n)), meaningOf(int(symbol))
			if code++; n <= width {
				t[index] = e + entry(n<<8|n)
				firstLevel.add(n, index, t[index])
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

// codes are those of a table's first level, in order of length and then of symbol.
type codes struct {
	all  [litLenSymbols]code
	ends [litLenBits + 1]int // by length
}

type code struct {
	entry
	index uint32
}

func (c *codes) add(length uint, index int, e entry) {
	c.all[c.ends[length]] = code{e, uint32(index)}
	c.ends[length]++
}

func (c *codes) of(length uint) []code { return c.all[c.ends[length-1]:c.ends[length]] }

// addLeads enters each pair of a literal and another code that take n bits together.
func (t *table) addLeads(shorter *codes, n uint) {
	for first := uint(1); first < n; first++ {
		leads := shorter.of(first)
		for len(leads) > 0 && leads[len(leads)-1].entry&isLiteral == 0 {
			leads = leads[:len(leads)-1]
		}
		if len(leads) == 0 {
			continue
		}
		for _, second := range shorter.of(n - first) {
			if second.entry&isStop != 0 {
				continue
			}
			pair, index := second.entry+hasLead+entry(first<<8|first), second.index<<first
			for _, lead := range leads {
				t[(index|lead.index)%tableSize] = pair | entry(lead.literal())<<24
			}
		}
	}
}
