// Package packing turns the data section of a field into values.
//
// Most packings hold an unsigned integer X for each value, which is (R + X·2^E) / 10^D.
// A missing value is NaN.
package packing

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/jpeg2000"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/internal/bitstream"
	"github.com/ravelsql/ravel/storage/internal/szip"
)

// The data representation templates that are read.
const (
	simple       = 0
	complexPlain = 2
	differenced  = 3
	ieee         = 4
	jpeg         = 40
	png          = 41
	ccsds        = 42
	runLength    = 200
)

// Packing is how one field's values are stored.
type Packing struct {
	// Count is the number of values that are stored, or -1 in edition 1, which does not say.
	Count int
	// Unsupported is why they cannot be unpacked.
	Unsupported error

	template int
	bits     uint
	scale
	section octets.Section // the fifth, for what is particular to the template
}

type scale struct{ reference, binary, decimal float64 }

func newScale(reference float64, binary, decimal int64) scale {
	return scale{reference, math.Ldexp(1, int(binary)), math.Pow10(-int(decimal))}
}

func (s scale) of(x int64) float32 { return float32((float64(x)*s.binary + s.reference) * s.decimal) }

// describe returns a template's name and the least length of its section, which is 0 if it is not read.
func describe(template int) (name string, length int) {
	switch template {
	case simple:
		return "simple packing", 20
	case complexPlain:
		return "complex packing", 47
	case differenced:
		return "complex packing with spatial differencing", 49
	case ieee:
		return "IEEE floats", 12
	case jpeg:
		return "JPEG 2000", 20
	case png:
		return "PNG", 20
	case ccsds:
		return "CCSDS", 25
	case runLength:
		return "run-length packing", 17
	case 1:
		return "a matrix at each point", 0
	case 50, 51:
		return "spherical harmonics", 0
	case 53:
		return "bi-Fourier coefficients", 0
	case 61:
		return "logarithmic packing", 0
	case 50001, 50002:
		return "second-order packing", 0
	default:
		return "an unknown packing", 0
	}
}

// Edition2 reads a data representation section, and keeps it.
func Edition2(s octets.Section) Packing {
	p := Packing{
		Count: int(s.Uint(6, 4)), template: int(s.Uint(10, 2)), bits: uint(s.Byte(20)),
		scale: newScale(s.Float(12), s.Int(16, 2), s.Int(18, 2)), section: s,
	}
	switch p.template {
	case 40000, 40010: // NCEP's numbers, from before the WMO gave its own
		p.template = jpeg + (p.template-40000)/10
	case ieee:
		p.bits = 16 << min(s.Byte(12), 3)
	case runLength:
		p.bits = uint(s.Byte(12))
	}
	switch name, length := describe(p.template); {
	case length == 0:
		p.Unsupported = unsupported("%s (data representation template 5.%d)", name, p.template)
	case len(s) < length:
		p.Unsupported = fault.New(fault.ErrCorrupt, "the description of %s has only %d bytes", name, len(s))
	case p.template == ieee && p.bits != 32 && p.bits != 64, p.template != ieee && p.bits > 32:
		p.Unsupported = unsupported("%s of %d bits", name, p.bits)
	case p.template == ccsds && s.Byte(22)&ccsdsUnusual != 0:
		p.Unsupported = unsupported("CCSDS with signed samples, restricted codes or padded intervals")
	}
	return p
}

// Edition1 reads the start of a binary data section.
func Edition1(s octets.Section, decimal int64) Packing {
	p := Packing{Count: -1, bits: uint(s.Byte(11)), scale: newScale(s.IBM(7), s.Int(5, 2), decimal)}
	switch flags := s.Byte(4); {
	case flags&0x80 != 0:
		p.Unsupported = unsupported("spherical harmonics")
	case flags&0x40 != 0:
		p.Unsupported = unsupported("GRIB 1's second-order packing")
	case flags&0x30 == 0x30:
		p.Unsupported = unsupported("ECMWF's IEEE floats in GRIB 1")
	case flags&0x10 != 0:
		p.Unsupported = unsupported("a matrix at each point")
	case p.bits > 32:
		p.Unsupported = unsupported("simple packing of %d bits", p.bits)
	}
	return p
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, "values stored as %s are not supported", fmt.Sprintf(format, args...))
}

// Name is the packing as users know it.
func (p *Packing) Name() string {
	name, _ := describe(p.template)
	return name
}

// Seekable reports whether all values have one width, so that Span and UnpackFrom can be used.
func (p *Packing) Seekable() bool { return p.template == simple || p.template == ieee }

// Scratch bounds what Unpack takes beside its data and its values.
func (p *Packing) Scratch(stored int64) int64 {
	if p.template == jpeg {
		return MostScratch(stored)
	}
	return 0
}

// MostScratch is Scratch for any packing. JPEG 2000 joins the parts of its tiles, and then the layers of its blocks.
func MostScratch(stored int64) int64 { return 2 * stored }

// Span returns the bytes of the data that hold n values from the one numbered first.
func (p *Packing) Span(first, n int) (offset int64, length int) {
	offset = int64(first) * int64(p.bits) / 8
	return offset, int((int64(first+n)*int64(p.bits)+7)/8 - offset)
}

// UnpackFrom fills dst from the bytes that Span gave.
func (p *Packing) UnpackFrom(dst []float32, span []byte, first int) {
	switch {
	case p.template == ieee && p.bits == 64:
		for i := range dst {
			dst[i] = float32(math.Float64frombits(binary.BigEndian.Uint64(span[8*i:])))
		}
	case p.template == ieee:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.BigEndian.Uint32(span[4*i:]))
		}
	case p.bits == 0:
		p.constant(dst)
	case p.bits == 16:
		for i, s := 0, p.scale; i < len(dst); i++ {
			dst[i] = s.of(int64(binary.BigEndian.Uint16(span[2*i : 2*i+2])))
		}
	default:
		in := bitstream.New(span)
		in.Skip(uint64(first) * uint64(p.bits) % 8)
		in.Fill(integers(dst), p.bits)
		p.rescale(dst)
	}
}

// Unpack fills dst with all of a field's stored values.
func (p *Packing) Unpack(ctx context.Context, dst []float32, data []byte) error {
	err := p.unpack(ctx, dst, data)
	if err == nil || errors.Is(err, ctx.Err()) || errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrLimit) {
		return err
	}
	return fault.New(fault.ErrCorrupt, "damaged data (%s): %v", p.Name(), err)
}

func (p *Packing) unpack(ctx context.Context, dst []float32, data []byte) (err error) {
	switch {
	case len(dst) == 0:
		return nil
	case p.Seekable():
		if _, length := p.Span(0, len(dst)); length > len(data) {
			return io.ErrUnexpectedEOF
		}
		p.UnpackFrom(dst, data, 0)
		return nil
	case p.template == complexPlain || p.template == differenced:
		return p.unpackGroups(dst, data)
	case p.template == runLength:
		return p.unpackRuns(dst, data)
	case p.bits == 0:
		p.constant(dst)
		return nil
	case p.template == jpeg:
		err = jpeg2000.Decode(ctx, integers(dst), data)
	case p.template == png:
		err = decodePNG(ctx, integers(dst), data)
	default:
		block := p.section.Byte(23)
		err = szip.DecodeSamples(integers(dst), data, szip.Options{
			PixelBits: int(p.bits), BlockPixels: block, LinePixels: block * int(p.section.Uint(24, 2)),
			Predicted: p.section.Byte(22)&ccsdsPredicted != 0,
		})
	}
	p.rescale(dst)
	return err
}

// Flags of CCSDS. The two others say how libaec lays samples out in memory.
const (
	ccsdsPredicted = 8
	ccsdsUnusual   = 1 | 16 | 32
)

// constant does not apply the decimal scale: the libraries of ECMWF and NCEP both write the value itself.
func (p *Packing) constant(dst []float32) { fill(dst, float32(p.reference)) }

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

func missing() float32 { return float32(math.NaN()) }

// integers lends the memory of values to the integers that rescale will turn into them.
func integers(values []float32) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func (p *Packing) rescale(values []float32) {
	s := p.scale
	for i, x := range integers(values) {
		values[i] = s.of(int64(x))
	}
}
