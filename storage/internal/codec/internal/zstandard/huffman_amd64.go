//go:build amd64 && !noasm && !ravel_portable

package zstandard

import (
	"encoding/binary"
	"math/bits"
)

const maxCodeBits = 11

// huffmanTable has, for every value of the next 11 bits, the length of their first code, and its symbol.
type huffmanTable [2][1 << maxCodeBits]byte

// weightAlphabet codes a Huffman table. A symbol of weight w has 1<<(w-1) shares of the codes.
var weightAlphabet = alphabet{symbols: lengthSymbols(0, maxCodeBits+1), maxAccuracy: 6}

// backwardBits reads a stream from its end. It needs 8 bytes of src before the stream, as a frame's headers are.
type backwardBits struct {
	src         []byte
	next, first int // places of bits in src
}

// openBackward reads src[start:], where the highest set bit of the last byte marks the start.
func openBackward(src []byte, start int) (b backwardBits, ok bool) {
	if start >= len(src) || src[len(src)-1] == 0 {
		return b, false
	}
	return backwardBits{src, 8*(len(src)-1) + bits.Len8(src[len(src)-1]) - 2, 8 * start}, true
}

// left is negative after reading too much. No more may be read then.
func (b *backwardBits) left() int { return b.next + 1 - b.first }

func (b *backwardBits) peek(n int) int {
	return int(binary.LittleEndian.Uint64(b.src[b.next>>3-7:]) << (^b.next & 7) >> 1 >> ((63 - n) & 63))
}

func (b *backwardBits) read(n int) int {
	value := b.peek(n)
	b.next -= n
	return value
}

// read takes the description at src[at:], and returns where it ends.
func (t *huffmanTable) read(src []byte, at int) (end int, ok bool) {
	if at >= len(src) {
		return 0, false
	}
	var weights [256]byte
	const direct = 128
	count := int(src[at]) + 1 - direct
	if end = at + 1 + int(src[at]); count > 0 {
		end = at + 1 + (count+1)/2
	}
	switch {
	case end > len(src):
		return 0, false
	case count > 0:
		for i := range count {
			weights[i] = src[at+1+i/2] >> (4 - i%2*4) & 15
		}
	default:
		if count, ok = readWeights(&weights, src[:end], at+1); !ok {
			return 0, false
		}
	}
	return end, t.build(weights[:count+1])
}

// readWeights follows two states by turns, until the stream runs out. It leaves room for one more weight.
func readWeights(weights *[256]byte, src []byte, at int) (count int, ok bool) {
	var t table
	accuracy, rest, ok := weightAlphabet.readTable(&t, src[at:])
	if !ok {
		return 0, false
	}
	stream, ok := openBackward(src, len(src)-len(rest))
	if !ok || stream.left() < 2*accuracy {
		return 0, false
	}
	state := stream.read(accuracy)
	other := stream.read(accuracy)
	for ; count < len(weights)-2; count++ {
		entry := t[state]
		weights[count] = byte(entry >> 32)
		state, other = other, int(uint16(entry>>16))+stream.read(int(byte(entry)))
		if stream.left() < 0 {
			weights[count+1] = byte(t[state] >> 32)
			return count + 2, true
		}
	}
	return 0, false
}

// build first sets the last weight, which is what brings the shares to a power of two.
func (t *huffmanTable) build(weights []byte) bool {
	var symbols [16][256]byte // of each weight
	var counts [16]int
	add := func(symbol int, weight byte) {
		symbols[weight&15][byte(counts[weight&15])] = byte(symbol)
		counts[weight&15]++
	}
	last, total := len(weights)-1, 0
	for symbol, weight := range weights[:last] {
		add(symbol, weight)
	}
	for weight, count := range counts[1:] {
		total += count << weight
	}
	longest := bits.Len(uint(total))
	missing := 1<<longest - total
	if total == 0 || longest > maxCodeBits || missing&(missing-1) != 0 {
		return false
	}
	add(last, byte(bits.Len(uint(missing))))

	// Codes go from the longest to the shortest, and in the order of their symbols. A word may
	// run past a symbol's share into those that follow it: the last has 8 places or more.
	at := 0
	for weight := 1; weight <= longest; weight++ {
		share := 1 << (weight - 1 + maxCodeBits - longest)
		fill(t[0][at:][:counts[weight]*share], byte(longest+1-weight))
		for _, symbol := range symbols[weight][:counts[weight]] {
			for i := 0; i < share; i += 8 {
				binary.LittleEndian.PutUint64(t[1][at+i:], uint64(symbol)*everyByte)
			}
			at += share
		}
	}
	return true
}

// decodeOne fills dst from the one stream in src[at:].
func (t *huffmanTable) decodeOne(dst, src []byte, at int) bool {
	stream, ok := openBackward(src, at)
	return ok && t.finish(dst, stream)
}

// decodeFour fills each quarter of dst from a stream of src[at:]: | three lengths, uint16 | four streams |
func (t *huffmanTable) decodeFour(dst, src []byte, at int) bool {
	const roundSymbols = 5
	stride, start := (len(dst)+3)/4, at+6
	if start > len(src) || 3*stride > len(dst) {
		return false
	}
	var streams [4]backwardBits
	var next [4]int
	for i := range streams {
		end, ok := len(src), false
		if i < 3 {
			end = min(end, start+littleEndian(src[at+2*i:][:2]))
		}
		if streams[i], ok = openBackward(src[:end], start); !ok {
			return false
		}
		next[i], start = streams[i].next, end
	}
	rounds := (len(dst) - 3*stride) / roundSymbols
	huffmanBMI2(dst, src, (*[2][1 << maxCodeBits]byte)(t), &next, stride, rounds)
	for i, stream := range streams {
		stream.next = next[i]
		if !t.finish(dst[i*stride+rounds*roundSymbols:min((i+1)*stride, len(dst))], stream) {
			return false
		}
	}
	return true
}

// finish decodes the rest of a stream, which must end where dst does.
func (t *huffmanTable) finish(dst []byte, stream backwardBits) bool {
	for i := range dst {
		if stream.left() <= 0 {
			return false
		}
		code := stream.peek(maxCodeBits)
		dst[i] = t[1][code]
		stream.next -= int(t[0][code])
	}
	return stream.left() == 0
}
