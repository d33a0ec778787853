package jpeg2000

import "math/bits"

// estimates is the standard's table C.2: the chance of the less likely symbol, the next
// state after the likelier one and after the other, and whether the other swaps the two.
var estimates = [64]struct {
	chance                  uint16
	likely, unlikely, swaps uint8
}{
	{0x5601, 1, 1, 1}, {0x3401, 2, 6, 0}, {0x1801, 3, 9, 0}, {0x0ac1, 4, 12, 0}, {0x0521, 5, 29, 0}, {0x0221, 38, 33, 0},
	{0x5601, 7, 6, 1}, {0x5401, 8, 14, 0}, {0x4801, 9, 14, 0}, {0x3801, 10, 14, 0}, {0x3001, 11, 17, 0}, {0x2401, 12, 18, 0},
	{0x1c01, 13, 20, 0}, {0x1601, 29, 21, 0}, {0x5601, 15, 14, 1}, {0x5401, 16, 14, 0}, {0x5101, 17, 15, 0}, {0x4801, 18, 16, 0},
	{0x3801, 19, 17, 0}, {0x3401, 20, 18, 0}, {0x3001, 21, 19, 0}, {0x2801, 22, 19, 0}, {0x2401, 23, 20, 0}, {0x2201, 24, 21, 0},
	{0x1c01, 25, 22, 0}, {0x1801, 26, 23, 0}, {0x1601, 27, 24, 0}, {0x1401, 28, 25, 0}, {0x1201, 29, 26, 0}, {0x1101, 30, 27, 0},
	{0x0ac1, 31, 28, 0}, {0x09c1, 32, 29, 0}, {0x08a1, 33, 30, 0}, {0x0521, 34, 31, 0}, {0x0441, 35, 32, 0}, {0x02a1, 36, 33, 0},
	{0x0221, 37, 34, 0}, {0x0141, 38, 35, 0}, {0x0111, 39, 36, 0}, {0x0085, 40, 37, 0}, {0x0049, 41, 38, 0}, {0x0025, 42, 39, 0},
	{0x0015, 43, 40, 0}, {0x0009, 44, 41, 0}, {0x0005, 45, 42, 0}, {0x0001, 45, 43, 0}, {0x5601, 46, 46, 0},
}

// The contexts. Those of significance are 0 to 8.
const (
	signContexts   = 9
	refineContexts = 14
	runContext     = 17
	evenContext    = 18
)

// arithmetic is the MQ decoder.
type arithmetic struct {
	data           []byte // after last
	last           byte
	interval, code uint32
	spare          int       // bits in the low half of code
	contexts       [32]uint8 // each a state, and then the likelier symbol as the lowest bit
}

func (a *arithmetic) start(data []byte) {
	*a = arithmetic{data: data, interval: 0x8000}
	a.contexts[0], a.contexts[runContext], a.contexts[evenContext] = 4<<1, 3<<1, 46<<1
	a.feed()
	a.code <<= 8
	a.feed()
	a.code <<= 7
	a.spare -= 7
}

// feed adds a byte to the code. From a marker or the end on, all bits are ones.
func (a *arithmetic) feed() {
	if a.spare = 8; len(a.data) == 0 || a.last == 0xff && a.data[0] > 0x8f {
		a.code += 0xff00
		return
	}
	if a.last == 0xff {
		a.spare = 7
	}
	a.last, a.data = a.data[0], a.data[1:]
	a.code += uint32(a.last) << (16 - a.spare)
}

func (a *arithmetic) decode(context uint8) uint8 {
	state := &a.contexts[context%32]
	estimate, symbol := &estimates[*state>>1%64], *state&1
	chance := uint32(estimate.chance)
	a.interval -= chance
	unlikely := a.interval < chance
	if a.code>>16 < chance {
		a.interval, unlikely = chance, !unlikely
	} else if a.code -= chance << 16; a.interval >= 0x8000 {
		return symbol
	}
	if *state = estimate.likely<<1 | symbol; unlikely {
		*state, symbol = estimate.unlikely<<1|(symbol^estimate.swaps), symbol^1
	}
	shift := bits.LeadingZeros16(uint16(a.interval))
	for a.interval <<= shift & 15; shift > a.spare; a.feed() {
		a.code <<= a.spare & 15
		shift -= a.spare
	}
	a.code <<= shift & 15
	a.spare -= shift
	return symbol
}
