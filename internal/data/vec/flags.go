package vec

import "github.com/ravelsql/ravel/internal/data/simd"

// The functions here combine slices of zeros and ones. Their dst may be either operand.

// And sets dst to a AND b.
func And(dst, a, b []uint8) { simd.Combine(simd.And, dst, a, b) }

// Or sets dst to a OR b.
func Or(dst, a, b []uint8) { simd.Combine(simd.Or, dst, a, b) }

// AndNot sets dst to a AND NOT b.
func AndNot(dst, a, b []uint8) { simd.Combine(simd.AndNot, dst, a, b) }
