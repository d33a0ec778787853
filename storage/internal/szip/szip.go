// Package szip decodes szip: the adaptive Rice coding of CCSDS 121.0-B,
// "Lossless Data Compression", arranged as HDF5's szip library does.
//
// Pixels are cut into lines, and a line into blocks, of which the last is padded.
// Each line is one of the standard's reference intervals. Pixels of 32 or 64 bits
// are coded as bytes: the first of every pixel, then the second, and so on.
package szip

import (
	"fmt"

	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
)

// The most that the standard allows.
const (
	maxBlockPixels = 64
	maxLineBlocks  = 4096
)

// Options are the settings with which data was coded.
type Options struct {
	PixelBits   int
	BlockPixels int
	LinePixels  int
	BigEndian   bool
	// Predicted is set if each pixel is coded as its difference from the one before.
	Predicted bool
}

func (o Options) valid() bool {
	return (o.PixelBits >= 1 && o.PixelBits <= 32 || o.PixelBits == 64) &&
		o.BlockPixels >= 2 && o.BlockPixels <= maxBlockPixels && o.BlockPixels%2 == 0 &&
		o.LinePixels >= 1 && o.LinePixels <= maxLineBlocks*o.BlockPixels
}

// Decode fills dst with the pixels that src codes.
func Decode(dst, src []byte, o Options) error {
	if !o.valid() {
		return fmt.Errorf("the settings %+v are impossible", o)
	}
	if o.PixelBits < 32 {
		return decodePixels(dst, src, o)
	}
	width, planes := o.PixelBits/8, make([]byte, len(dst))
	o.PixelBits = 8
	if err := decodePixels(planes, src, o); err != nil {
		return err
	}
	var pixels shuffle.Planes
	pixels.Split(planes, width)
	pixels.Read(dst, 0)
	return nil
}

// DecodeSamples fills dst with samples of up to 32 bits that are coded whole, as the standard itself and GRIB have them.
func DecodeSamples(dst []uint32, src []byte, o Options) error {
	if !o.valid() || o.PixelBits > 32 {
		return fmt.Errorf("the settings %+v are impossible", o)
	}
	d, line := newDecoder(src, o), o.newLine()
	for len(dst) > 0 {
		samples, err := d.samples(line, min(o.LinePixels, len(dst)))
		if err != nil {
			return err
		}
		dst = dst[copy(dst, samples):]
	}
	return nil
}

func (o Options) newLine() []uint32 {
	return make([]uint32, (o.LinePixels+o.BlockPixels-1)/o.BlockPixels*o.BlockPixels)
}

func decodePixels(dst, src []byte, o Options) error {
	d, line := newDecoder(src, o), o.newLine()
	width := 1 << (d.optionBits - 3)
	if len(dst)%width != 0 {
		return fmt.Errorf("%d bytes are not whole pixels of %d", len(dst), width)
	}
	for len(dst) > 0 {
		samples, err := d.samples(line, min(o.LinePixels, len(dst)/width))
		if err != nil {
			return err
		}
		store(dst, samples, width, o.BigEndian)
		dst = dst[len(samples)*width:]
	}
	return nil
}

// unpredict turns coded differences into samples, from the first, which is itself. Codes
// go 0, -1, +1, -2... while both signs stay in range, and then count on in the one that does.
func unpredict(samples []uint32, greatest uint32) {
	previous := samples[0]
	for i, code := range samples[1:] {
		switch room := min(previous, greatest-previous); {
		case code <= 2*room:
			previous += code>>1 ^ -(code & 1)
		case room == previous:
			previous = code
		default:
			previous = greatest - code
		}
		samples[i+1] = previous
	}
}

func store(dst []byte, samples []uint32, width int, bigEndian bool) {
	for place := range width {
		shift := 8 * place
		if bigEndian {
			shift = 8 * (width - 1 - place)
		}
		for i, sample := range samples {
			dst[i*width+place] = byte(sample >> (shift & 31))
		}
	}
}
