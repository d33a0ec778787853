package packing

import (
	"errors"
	"fmt"

	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/internal/bitstream"
)

// unpackRuns reads run-length packing. A code up to the highest level in use is that level, of which
// 0 is missing. The codes above it that follow are the digits, lowest first, of how often it is repeated.
func (p *Packing) unpackRuns(dst []float32, data []byte) error {
	s := p.section
	highest, levels := s.Uint(13, 2), s.Uint(15, 2)
	radix := int64(1)<<p.bits - 1 - highest
	if p.bits == 0 || radix < 0 || highest > levels || int64(len(s)) < 17+2*levels {
		return errors.New("its levels are impossible")
	}
	values := make([]float32, highest+1)
	for level := range values {
		values[level] = float32(octets.Shift(float64(s.Uint(16+2*level, 2)), -int(s.Int(17, 1))))
	}
	values[0] = missing()
	in, at, weight := bitstream.New(data), 0, int64(0)
	for codes := 8 * int64(len(data)) / int64(p.bits); codes > 0 && at < len(dst); codes-- {
		code := int64(in.Bits(p.bits))
		if code <= highest {
			dst[at], weight = values[code], 1
			at++
			continue
		}
		repeats := (code - highest - 1) * weight
		if at == 0 || repeats > int64(len(dst)-at) {
			return errors.New("a run lies outside the field")
		}
		fill(dst[at:at+int(repeats)], dst[at-1])
		at, weight = at+int(repeats), min(weight*radix, int64(len(dst)))
	}
	if at < len(dst) {
		return fmt.Errorf("its runs lack %d values", len(dst)-at)
	}
	return nil
}
