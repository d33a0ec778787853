// Package attr turns the stored bytes of an attribute into its Go value.
package attr

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Text decodes a name or a string. NULs are dropped, as C programs often store
// their terminator, and bytes that are not UTF-8 are Latin-1.
func Text(data []byte) string {
	return text.Value(strings.ReplaceAll(string(data), "\x00", ""), nil)
}

// Numbers decodes the cells of a numeric element into a slice of its Go type.
// Half-precision floats become float32, and Booleans int8.
func Numbers(element format.Element, order binary.ByteOrder, data []byte) any {
	switch element {
	case format.Element{Class: format.Uint, Size: 1}:
		return decode[uint8](element, order, data)
	case format.Element{Class: format.Uint, Size: 2}:
		return decode[uint16](element, order, data)
	case format.Element{Class: format.Uint, Size: 4}:
		return decode[uint32](element, order, data)
	case format.Element{Class: format.Uint, Size: 8}:
		return decode[uint64](element, order, data)
	case format.Element{Class: format.Int, Size: 2}:
		return decode[int16](element, order, data)
	case format.Element{Class: format.Int, Size: 4}:
		return decode[int32](element, order, data)
	case format.Element{Class: format.Int, Size: 8}:
		return decode[int64](element, order, data)
	case format.Element{Class: format.Float, Size: 2}:
		return widen(decode[uint16](element, order, data))
	case format.Element{Class: format.Float, Size: 4}:
		return decode[float32](element, order, data)
	case format.Element{Class: format.Float, Size: 8}:
		return decode[float64](element, order, data)
	default:
		return decode[int8](element, order, data)
	}
}

func decode[T any](element format.Element, order binary.ByteOrder, data []byte) []T {
	values := make([]T, len(data)/element.Size)
	_, _ = binary.Decode(data, order, values) // data holds them all
	return values
}

// widen converts IEEE half-precision floats: a sign, 5 bits of exponent and 10 of fraction.
func widen(halves []uint16) []float32 {
	values := make([]float32, len(halves))
	for i, half := range halves {
		exponent, fraction := int(half>>10&31), float64(half&1023)
		var value float64
		switch {
		case exponent == 0:
			value = math.Ldexp(fraction, -24)
		case exponent < 31:
			value = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			value = math.Inf(1)
		default:
			value = math.NaN()
		}
		if half>>15 == 1 {
			value = -value
		}
		values[i] = float32(value)
	}
	return values
}
