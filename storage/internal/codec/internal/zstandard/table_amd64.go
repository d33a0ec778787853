//go:build amd64 && !noasm && !ravel_portable

package zstandard

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxAccuracy = 9
	maxSymbols  = 64
	noTable     = -1
	// rare is the count of a symbol that is less likely than one state. It gets one all the same.
	rare = -1
)

// table decodes finite state entropy. Each state's entry is, from the low end:
//
//	| bits of the next state, uint8 | extra bits of the value, uint8 | least next state, uint16 | least value, uint32 |
type table = [1 << maxAccuracy]uint64

// alphabet is what a table can give.
type alphabet struct {
	symbols                      []uint64 // the part of an entry that is about the value
	maxAccuracy, defaultAccuracy int
	defaultCounts                []int16
}

// alphabets are those of literal lengths, offsets and match lengths.
var alphabets = [3]alphabet{
	{
		lengthSymbols(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16), 9, 6,
		[]int16{4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1},
	},
	{
		offsetSymbols(), 8, 5,
		[]int16{1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
	},
	{
		lengthSymbols(3, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16), 9, 6,
		[]int16{
			1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
			1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
		},
	},
}

// lengthSymbols lays ranges end to end: first some of one length each, then those with extra bits.
func lengthSymbols(least uint64, exact int, extraBits ...uint64) (symbols []uint64) {
	for _, extra := range append(make([]uint64, exact), extraBits...) {
		symbols = append(symbols, least<<32|extra<<8)
		least += 1 << extra
	}
	return symbols
}

// offsetSymbols stop short of 2 GiB. Values past the three repeats are one more than
// the format's, which keeps them apart from the repeats that the kernel raises by one.
func offsetSymbols() (symbols []uint64) {
	for extra := range uint64(31) {
		least := uint64(1) << extra
		if least > 3 {
			least++
		}
		symbols = append(symbols, least<<32|extra<<8)
	}
	return symbols
}

// readTables reads | a mode for each alphabet, 2 bits each | their descriptions |
func (d *decoder) readTables(section []byte) (rest []byte, ok bool) {
	const predefined, oneSymbol, described = 0, 1, 2
	if len(section) == 0 || section[0]&3 != 0 {
		return nil, false
	}
	rest = section[1:]
	for i := range alphabets {
		a := &alphabets[i]
		switch section[0] >> (6 - 2*i) & 3 {
		case predefined:
			d.accuracies[i] = a.defaultAccuracy
			buildTable(&d.tables[i], a.symbols, a.defaultCounts, a.defaultAccuracy)
		case oneSymbol:
			if len(rest) == 0 || int(rest[0]) >= len(a.symbols) {
				return nil, false
			}
			d.accuracies[i], d.tables[i][0], rest = 0, a.symbols[rest[0]], rest[1:]
		case described:
			if d.accuracies[i], rest, ok = a.readTable(&d.tables[i], rest); !ok {
				return nil, false
			}
		}
		if d.accuracies[i] == noTable {
			return nil, false
		}
	}
	return rest, true
}

// bitsAt returns at least 25 bits from a place on. Those past the end are zeros.
func bitsAt(src []byte, bit int) int {
	if src = src[min(bit>>3, len(src)):]; len(src) < 4 {
		return littleEndian(src) >> (bit & 7)
	}
	return int(binary.LittleEndian.Uint32(src) >> (bit & 7))
}

// readTable reads how many states each symbol has. A count takes only the bits that the states left call for.
func (a *alphabet) readTable(t *table, src []byte) (accuracy int, rest []byte, ok bool) {
	if accuracy = bitsAt(src, 0)&15 + 5; accuracy > a.maxAccuracy {
		return 0, nil, false
	}
	var counts [maxSymbols]int16
	bit, symbol := 4, 0
	for left := 1 << accuracy; left > 0; symbol++ {
		if symbol >= len(a.symbols) {
			return 0, nil, false
		}
		width := bits.Len(uint(left + 1))
		half := 1 << (width - 1)
		spare, value := 2*half-2-left, bitsAt(src, bit)&(2*half-1)
		switch {
		case value&(half-1) < spare:
			value, width = value&(half-1), width-1
		case value >= half:
			value -= spare
		}
		count := value - 1
		counts[symbol], bit, left = int16(count), bit+width, left-max(count, -count)
		for more := count == 0; more; bit += 2 {
			zeros := bitsAt(src, bit) & 3
			symbol, more = symbol+zeros, zeros == 3
		}
	}
	end := (bit + 7) / 8
	if end > len(src) {
		return 0, nil, false
	}
	buildTable(t, a.symbols, counts[:symbol], accuracy)
	return accuracy, src[end:], true
}

// buildTable needs counts that add up to 1<<accuracy. Every next state is then within the table.
func buildTable(t *table, symbols []uint64, counts []int16, accuracy int) {
	const mask = len(t) - 1
	size := 1 << accuracy
	var ranks [maxSymbols]uint16
	var owners [len(t)]byte
	var inOrder [len(t) + 8]byte
	common, n := size, 0
	for symbol, count := range counts {
		ranks[symbol] = uint16(max(count, -count))
		if count == rare {
			common--
			owners[common] = byte(symbol)
			continue
		}
		for i := 0; i < int(count); i += 8 {
			binary.LittleEndian.PutUint64(inOrder[n+i:], uint64(symbol)*everyByte)
		}
		n += int(count)
	}
	state, step := 0, size>>1+size>>3+3
	for _, symbol := range inOrder[:n] {
		for state >= common {
			state = (state + step) & (size - 1)
		}
		owners[state&mask] = symbol
		state = (state + step) & (size - 1)
	}
	for state, symbol := range owners[:size] {
		rank := uint64(ranks[symbol%maxSymbols])
		ranks[symbol%maxSymbols]++
		width := uint64(accuracy+1-bits.Len64(rank|1)) & 63
		t[state&mask] = symbols[symbol] | (rank<<width-uint64(size))<<16 | width
	}
}
