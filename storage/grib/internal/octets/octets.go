// Package octets reads GRIB's numbers at the places that the WMO's templates give, which count from 1.
package octets

import "math"

// Section is the bytes of one section. Octets past its end read as 0, so that callers check its length once.
type Section []byte

// Uint returns the unsigned number in n octets, up to 4.
func (s Section) Uint(octet, n int) (value int64) {
	for i := octet - 1; i < octet-1+n; i++ {
		if value <<= 8; i < len(s) {
			value |= int64(s[i])
		}
	}
	return value
}

// Byte returns one octet.
func (s Section) Byte(octet int) int { return int(s.Uint(octet, 1)) }

// Int returns a number whose top bit is its sign.
func (s Section) Int(octet, n int) int64 {
	value, sign := s.Uint(octet, n), int64(1)<<(8*n-1)
	if value&sign != 0 {
		return sign - value
	}
	return value
}

// Missing reports whether all the bits of n octets are set.
func (s Section) Missing(octet, n int) bool { return s.Uint(octet, n) == 1<<(8*n)-1 }

// Float returns an IEEE number of 4 octets.
func (s Section) Float(octet int) float64 {
	return float64(math.Float32frombits(uint32(s.Uint(octet, 4))))
}

// IBM returns a number of edition 1: a sign, a power of 16 in excess of 64, and 24 bits of fraction.
func (s Section) IBM(octet int) float64 {
	value := math.Ldexp(float64(s.Uint(octet+1, 3)), 4*(s.Byte(octet)&0x7f-64)-24)
	if s.Byte(octet)&0x80 != 0 {
		return -value
	}
	return value
}

// Scaled returns the number that an octet of decimal scale and the 4 after it make, unless it is missing.
func (s Section) Scaled(octet int) (value float64, present bool) {
	if s.Missing(octet+1, 4) {
		return 0, false
	}
	if s.Missing(octet, 1) {
		return float64(s.Int(octet+1, 4)), s.Uint(octet+1, 4) != 0
	}
	return Shift(float64(s.Int(octet+1, 4)), -int(s.Int(octet, 1))), true
}

// Shift multiplies by a power of ten. It divides for a negative one, so that 1 shifted by -1 is the 0.1 that users type.
func Shift(value float64, places int) float64 {
	if places < 0 {
		return value / math.Pow10(-places)
	}
	return value * math.Pow10(places)
}
