package aggregate

import "math/bits"

// int128 is a signed integer in two's complement.
type int128 struct {
	high int64
	low  uint64
}

func toInt128[T integer](value T) int128 {
	if signed := ^T(0) < 0; signed {
		return int128{int64(value) >> 63, uint64(value)}
	}
	return int128{0, uint64(value)}
}

func (a int128) plus(b int128) int128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	high, _ := bits.Add64(uint64(a.high), uint64(b.high), carry)
	return int128{int64(high), low}
}

// times multiplies by a count.
func (a int128) times(n int64) int128 {
	high, low := bits.Mul64(a.low, uint64(n))
	return int128{int64(high) + a.high*n, low}
}

func (a int128) signAndSize() (int64, int128) {
	if a.high >= 0 {
		return 1, a
	}
	return -1, int128{^a.high, ^a.low}.plus(int128{low: 1})
}

func (a int128) float() float64 {
	sign, size := a.signAndSize()
	return float64(sign) * (float64(size.high)*0x1p64 + float64(size.low))
}

// over returns the mean of n int64s that add up to a, with halves rounded towards zero.
func (a int128) over(n int64) int64 {
	sign, size := a.signAndSize()
	quotient, remainder := bits.Div64(uint64(size.high), size.low, uint64(n))
	if 2*remainder > uint64(n) {
		quotient++
	}
	return sign * int64(quotient)
}
