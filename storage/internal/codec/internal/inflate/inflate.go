// Package inflate decompresses deflate (RFC 1951) from one buffer to another.
// The libraries stream through a window, a byte of input at a time, which is far slower.
//
// A stream is a series of blocks, read from the lowest bit of each byte:
//
//	| last, 1 bit | 0, 2 bits | to a byte boundary | length, 16 | its complement, 16 | bytes
//	| last, 1 bit | 1, 2 bits | symbols in a fixed code
//	| last, 1 bit | 2, 2 bits | the lengths of two codes | symbols in those
package inflate

import (
	"errors"
	"io"
	"sync"

	"github.com/ravelsql/ravel/storage/internal/codec/internal/lz"
)

var (
	errBlock  = errors.New("a block's header is invalid")
	errSymbol = errors.New("a code has no meaning")
)

type decoder struct {
	src, dst []byte
	in, out  int    // in runs past src, over zeros, until that is noticed
	word     uint64 // the next bits of input
	held     uint   // how many of them count

	litLen, distance table
}

var decoders sync.Pool

// Decode decompresses the stream that starts src, and returns how many bytes it
// wrote and read. The error is io.ErrShortBuffer if dst is too small.
func Decode(dst, src []byte) (written, read int, err error) {
	return decode(dst, src, (*decoder).fastSymbols)
}

func decode(dst, src []byte, fast func(*decoder)) (written, read int, err error) {
	d, ok := decoders.Get().(*decoder)
	if !ok {
		d = new(decoder)
	}
	d.src, d.dst, d.in, d.out, d.word, d.held = src, dst, 0, 0, 0, 0
	for last := false; !last && err == nil; {
		last = d.take(1) == 1
		if err = d.block(fast); d.position() > len(src) {
			err = io.ErrUnexpectedEOF
		}
	}
	written, read = d.out, d.position()
	d.src, d.dst = nil, nil
	decoders.Put(d)
	return written, read, err
}

// position is the first byte of which no bit has been taken.
func (d *decoder) position() int { return d.in - int(d.held/8) }

// refill brings the bits held to 56 or more: enough for a length and a distance.
func (d *decoder) refill() {
	for ; d.held < 56; d.held, d.in = d.held+8, d.in+1 {
		if d.in < len(d.src) {
			d.word |= uint64(d.src[d.in]) << d.held
		}
	}
}

func (d *decoder) take(n uint) int {
	d.refill()
	value := d.word & (1<<n - 1)
	d.word, d.held = d.word>>n, d.held-n
	return int(value)
}

func (d *decoder) block(fast func(*decoder)) error {
	var lengths [litLenSymbols + distanceSymbols]uint8
	var litLens, distances []uint8
	switch d.take(2) {
	case 0:
		return d.stored()
	case 1:
		litLens, distances = fixedLengths(lengths[:])
	case 2:
		litLens, distances = d.dynamicLengths(lengths[:])
	}
	if litLens == nil || !d.litLen.build(litLens, litLenBits, litLenMeaning) || !d.distance.build(distances, distanceBits, distanceMeaning) {
		return errBlock
	}
	for {
		fast(d)
		if end, err := d.symbol(); end || err != nil {
			return err
		}
	}
}

func (d *decoder) stored() error {
	d.take(d.held % 8)
	n := d.take(16)
	if d.take(16) != n^0xFFFF {
		return errBlock
	}
	start := d.position()
	if n > len(d.src)-start {
		return io.ErrUnexpectedEOF
	}
	if n > len(d.dst)-d.out {
		return io.ErrShortBuffer
	}
	d.out += copy(d.dst[d.out:], d.src[start:start+n])
	d.in, d.word, d.held = start+n, 0, 0
	return nil
}

func fixedLengths(lengths []uint8) (litLens, distances []uint8) {
	at := 0
	for _, run := range [...]struct{ end, bits int }{{144, 8}, {256, 9}, {280, 7}, {litLenSymbols, 8}, {len(lengths), 5}} {
		for ; at < run.end; at++ {
			lengths[at] = uint8(run.bits)
		}
	}
	return lengths[:litLenSymbols], lengths[litLenSymbols:]
}

// dynamicLengths reads the lengths of both codes, which have a code of their own. It returns nil if they are invalid.
func (d *decoder) dynamicLengths(lengths []uint8) (litLens, distances []uint8) {
	split := 257 + d.take(5)
	lengths = lengths[:split+1+d.take(5)]
	if split > litLenSymbols-2 || len(lengths)-split > distanceSymbols-2 { // the last two of each have no meaning
		return nil, nil
	}
	order := [lengthSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var own [lengthSymbols]uint8
	for _, symbol := range order[:4+d.take(4)] {
		own[symbol] = uint8(d.take(3))
	}
	code := &d.distance // not yet in use
	if !code.build(own[:], lengthBits, lengthMeaning) {
		return nil, nil
	}
	for at := 0; at < len(lengths); {
		e := d.next(code, lengthBits)
		d.take(e.taken())
		length, repeat := uint8(0), 1
		switch symbol := e.value(); {
		case e.isInvalid() || symbol == 16 && at == 0:
			return nil, nil
		case symbol == 16:
			length, repeat = lengths[at-1], 3+d.take(2)
		case symbol == 17:
			repeat = 3 + d.take(3)
		case symbol == 18:
			repeat = 11 + d.take(7)
		default:
			length = uint8(symbol)
		}
		if repeat > len(lengths)-at {
			return nil, nil
		}
		for end := at + repeat; at < end; at++ {
			lengths[at] = length
		}
	}
	return lengths[:split], lengths[split:]
}

// next looks up the next code, and leaves the bits that its entry counts to be taken.
func (d *decoder) next(t *table, width uint) entry {
	d.refill()
	e := t[d.word&(1<<width-1)]
	if e&isSubtable != 0 {
		d.take(width)
		e = t.descend(e, d.word)
	}
	return e
}

// symbol decodes one literal or match with every check, or reports the end of the block.
func (d *decoder) symbol() (end bool, err error) {
	e := d.next(&d.litLen, litLenBits)
	length := e.length(d.word)
	d.take(e.taken())
	switch {
	case e.isInvalid():
		return false, errSymbol
	case e&isStop != 0 || d.position() > len(d.src):
		return true, nil
	case d.out+e.leads() >= len(d.dst):
		return false, io.ErrShortBuffer
	}
	d.dst[d.out] = e.lead()
	d.out += e.leads()
	if e&isLiteral != 0 {
		d.dst[d.out] = e.literal()
		d.out++
		return false, nil
	}
	e = d.next(&d.distance, distanceBits)
	distance := e.distance(d.word)
	d.take(e.taken())
	if e.isInvalid() {
		return false, errSymbol
	}
	if err = lz.Match(d.dst, d.out, distance, length); err == nil {
		d.out += length
	}
	return false, err
}
