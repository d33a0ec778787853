//go:build amd64 && !noasm && !ravel_portable

package keys

import (
	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// lookupFast does what it can of lookup, and returns how many rows that was. ids starts at the row at.
func lookupFast(d *direct, col *vec.Vector, at int, ids []int32) int {
	n := len(ids) &^ 15
	if n == 0 || len(d.ids) == 0 || col.Nulls != nil || !cpu.X86.HasAVX2 {
		return 0
	}
	out, slots, last := &ids[0], &d.ids[0], int32(len(d.ids)-1)
	switch layout := col.Type.Layout(); {
	case layout == types.AsFloat32 && simd.Wide:
		return lookupFloat32Wide(first[float32](col, at, n), out, n, slots, d.base, last, d.null)
	case layout == types.AsFloat64 && simd.Wide:
		return lookupFloat64Wide(first[float64](col, at, n), out, n, slots, d.base, last, d.null)
	case layout == types.AsInt64 && simd.Wide:
		return lookupInt64Wide(first[int64](col, at, n), out, n, slots, d.base, last, d.null)
	case layout == types.AsFloat32:
		return lookup32AVX2(first[float32](col, at, n), out, n, slots, int32(d.base), last, d.null)
	case layout == types.AsFloat64:
		return lookup64AVX2(first[float64](col, at, n), out, n, slots, int32(d.base), last, d.null)
	default:
		return 0
	}
}

// first checks the bounds that the kernels do not.
func first[T vec.Element](col *vec.Vector, at, n int) *T { return &vec.Values[T](col)[at:][:n][0] }
