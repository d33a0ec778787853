package szip

import (
	"errors"
	"io"
	"math"

	"github.com/ravelsql/ravel/storage/internal/bitstream"
)

// decoder reads coded blocks, each of which begins by naming its option:
//
//	0…0 0 | reference? | unary count                  a run of blocks of zeros
//	0…0 1 | reference? | unary code of each pair      the second extension
//	k + 1 | reference? | unary tops | k low bits each split samples
//	1…1   | reference? | samples                      no compression
//
// With prediction, the first sample of a line is its reference, which is stored whole.
type decoder struct {
	in                     bitstream.Reader
	optionBits, sampleBits uint
	blockSize              int
	predicted              bool
}

func newDecoder(src []byte, o Options) *decoder {
	d := &decoder{in: bitstream.New(src), optionBits: 5, sampleBits: uint(o.PixelBits), blockSize: o.BlockPixels, predicted: o.Predicted}
	switch {
	case o.PixelBits <= 8:
		d.optionBits = 3
	case o.PixelBits <= 16:
		d.optionBits = 4
	}
	return d
}

// samples decodes the next line, and returns as many of its samples as are needed.
func (d *decoder) samples(line []uint32, needed int) ([]uint32, error) {
	if err := d.line(line, needed); err != nil {
		return nil, err
	}
	if d.in.Overrun() {
		return nil, io.ErrUnexpectedEOF
	}
	if d.predicted {
		unpredict(line[:needed], 1<<d.sampleBits-1)
	}
	return line[:needed], nil
}

// line decodes blocks into a line until it has the needed samples.
func (d *decoder) line(line []uint32, needed int) error {
	for at := 0; at < needed; {
		option := d.in.Bits(d.optionBits)
		pairs := option == 0 && d.in.Bits(1) == 1
		block, blocks := line[at:at+d.blockSize], 1
		if at == 0 && d.predicted {
			block[0], block = d.in.Bits(d.sampleBits), block[1:]
		}
		switch {
		case pairs:
			d.pairs(block)
		case option == 0:
			if blocks = d.zeroBlocks(at/d.blockSize, len(line)/d.blockSize); blocks > (len(line)-at)/d.blockSize {
				return errors.New("a run of zeros passes the end of its line")
			}
			clear(line[at+d.blockSize-len(block) : at+blocks*d.blockSize])
		case option == 1<<d.optionBits-1:
			d.in.Fill(block, d.sampleBits)
		default:
			d.in.Unaries(block)
			d.in.Extend(block, uint(option-1))
		}
		at += blocks * d.blockSize
	}
	return nil
}

// zeroBlocks reads the length of a run that starts at one of a line's blocks.
func (d *decoder) zeroBlocks(first, inLine int) int {
	const restOfSegment, segmentBlocks = 4, 64
	switch code := int(min(d.in.Unary(), math.MaxInt32)); {
	case code < restOfSegment:
		return code + 1
	case code == restOfSegment:
		return min(inLine-first, segmentBlocks-first%segmentBlocks)
	default:
		return code
	}
}

// pairs reads samples a and b from each code (a+b)(a+b+1)/2 + b. A reference takes the place of the first a.
func (d *decoder) pairs(block []uint32) {
	for i := -(len(block) % 2); i < len(block); i += 2 {
		b, sum := d.in.Unary(), uint32(0)
		for b > sum {
			sum++
			b -= sum
		}
		if block[i+1] = b; i >= 0 {
			block[i] = sum - b
		}
	}
}
