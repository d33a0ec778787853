//go:build amd64 && !noasm

package keys

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// lookupFast does what it can of lookupFloats, and returns how many values that was.
func lookupFast[T float32 | float64](d *direct, values []T, ids []int32) int {
	n := len(values) &^ 7
	if n == 0 || len(d.ids) == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	first, out, last := unsafe.Pointer(&values[0]), &ids[:n][0], int32(len(d.ids)-1)
	if unsafe.Sizeof(values[0]) == 4 {
		return lookup32AVX2((*float32)(first), out, n, &d.ids[0], int32(d.base), last, d.null)
	}
	return lookup64AVX2((*float64)(first), out, n, &d.ids[0], int32(d.base), last, d.null)
}
