package vec

import "encoding/binary"

// The functions here combine slices of zeros and ones, a word at a time.
// Their dst may be either operand.

// And sets dst to a AND b.
func And(dst, a, b []uint8) { combine(dst, a, b, func(x, y uint64) uint64 { return x & y }) }

// Or sets dst to a OR b.
func Or(dst, a, b []uint8) { combine(dst, a, b, func(x, y uint64) uint64 { return x | y }) }

// AndNot sets dst to a AND NOT b.
func AndNot(dst, a, b []uint8) { combine(dst, a, b, func(x, y uint64) uint64 { return x &^ y }) }

func combine(dst, a, b []uint8, op func(x, y uint64) uint64) {
	order := binary.LittleEndian
	for ; len(dst) >= 8; dst, a, b = dst[8:], a[8:], b[8:] {
		order.PutUint64(dst, op(order.Uint64(a), order.Uint64(b)))
	}
	for i := range dst {
		dst[i] = uint8(op(uint64(a[i]), uint64(b[i])))
	}
}
