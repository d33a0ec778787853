package codec

import (
	"encoding/binary"
	"math"

	"github.com/ravelsql/ravel/storage/internal/format"
)

// Number is a type of number that a filter reads or writes.
type Number struct {
	Class     format.Class // Int, Uint or Float
	Size      int
	BigEndian bool
}

// bits reads a cell without interpreting it.
func (n Number) bits(cell []byte) uint64 {
	switch n.Size {
	case 1:
		return uint64(cell[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(cell))
	case 4:
		return uint64(binary.LittleEndian.Uint32(cell))
	}
	return binary.LittleEndian.Uint64(cell)
}

// PutBits writes the low bits of a word to a cell, little-endian.
func (n Number) PutBits(cell []byte, bits uint64) {
	switch n.Size {
	case 1:
		cell[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(cell, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(cell, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(cell, bits)
	}
}

// integer widens the bits of an integer to 64.
func (n Number) integer(bits uint64) uint64 {
	if n.Class == format.Int {
		spare := 64 - 8*n.Size
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits
}

// float is the value of bits.
func (n Number) float(bits uint64) float64 {
	switch {
	case n.Class == format.Int:
		return float64(int64(n.integer(bits)))
	case n.Class == format.Uint:
		return float64(bits)
	case n.Size == 8:
		return math.Float64frombits(bits)
	case n.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return halfValue(bits)
}

// BitsOf converts a value as NumPy does: it is rounded to a float, and truncated to an integer.
func (n Number) BitsOf(value float64) uint64 {
	switch {
	case n.Class == format.Uint && value > 0:
		return uint64(value)
	case n.Class != format.Float:
		return uint64(int64(value))
	case n.Size == 8:
		return math.Float64bits(value)
	case n.Size == 4:
		return uint64(math.Float32bits(float32(value)))
	}
	return halfBits(value)
}

// round gives a value the precision of arithmetic between n and a Python number.
func (n Number) round(value float64) float64 {
	switch {
	case n.Class != format.Float || n.Size == 8:
		return value
	case n.Size == 4:
		return float64(float32(value))
	}
	return halfValue(halfBits(value))
}

// A float16 is a sign, 5 bits of exponent and 10 of fraction.
const (
	halfSign        = 0x8000
	halfInfinity    = 0x7C00
	halfNaN         = 0x7E00
	halfFraction    = 10
	halfLowestPower = -24 // of the last bit of a subnormal
)

func halfValue(bits uint64) float64 {
	magnitude := int(bits &^ halfSign)
	scale := max(magnitude>>halfFraction-1, 0)
	value := math.Ldexp(float64(magnitude-scale<<halfFraction), halfLowestPower+scale)
	switch {
	case magnitude > halfInfinity:
		return math.NaN()
	case magnitude == halfInfinity:
		value = math.Inf(1)
	}
	if bits&halfSign != 0 {
		return -value
	}
	return value
}

func halfBits(value float64) uint64 {
	if math.IsNaN(value) {
		return halfNaN
	}
	sign := math.Float64bits(value) >> 48 & halfSign
	value = min(math.Abs(value), 1<<16)
	scale := max(math.Ilogb(value), halfLowestPower+halfFraction) - halfLowestPower - halfFraction
	steps := math.RoundToEven(math.Ldexp(value, -halfLowestPower-scale))
	return sign | (uint64(scale)<<halfFraction + uint64(steps))
}
