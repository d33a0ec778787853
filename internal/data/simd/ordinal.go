package simd

import "math"

// Ordinal returns an integer whose order is that of the floats. -0 comes just before 0.
func Ordinal(x float64) int64 { return reflected(int64(math.Float64bits(x))) }

// FromOrdinal undoes Ordinal.
func FromOrdinal(n int64) float64 { return math.Float64frombits(uint64(reflected(n))) }

func reflected(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }
