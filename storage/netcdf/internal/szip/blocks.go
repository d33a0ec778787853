package szip

import (
	"errors"
	"math"

	"github.com/ravelsql/ravel/storage/netcdf/internal/bitstream"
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
			for i := range block {
				block[i] = d.in.Bits(d.sampleBits)
			}
		default:
			d.split(block, uint(option-1))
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

func (d *decoder) split(block []uint32, lowBits uint) {
	for i := range block {
		block[i] = d.in.Unary() << lowBits
	}
	for i := 0; i < len(block) && lowBits > 0; i++ {
		block[i] |= d.in.Bits(lowBits)
	}
}
