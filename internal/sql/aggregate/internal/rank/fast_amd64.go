//go:build amd64 && !noasm && !ravel_portable

package rank

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// Fast reports whether a pass takes whole vectors. Otherwise selecting in each column alone is quicker.
func Fast() bool { return cpu.X86.HasAVX2 }

func splitFast[T Float](c Columns[T], t *tallies[T]) bool {
	if !Fast() || c.Rows == 0 {
		return false
	}
	_ = c.Values[(c.Rows-1)*c.Stride+Lanes-1] // the kernels check no bounds
	values, all := unsafe.Pointer(&c.Values[0]), unsafe.Pointer(t)
	switch single := unsafe.Sizeof(t[0][0]) == 4; {
	case single && simd.Wide:
		split32Wide((*float32)(values), c.Rows, 4*c.Stride, (*[4][Lanes]float32)(all))
	case single:
		split32AVX2((*float32)(values), c.Rows, 4*c.Stride, (*[4][Lanes]float32)(all))
	case simd.Wide:
		split64Wide((*float64)(values), c.Rows, 8*c.Stride, (*[4][Lanes]float64)(all))
	default:
		split64AVX2((*float64)(values), c.Rows, 8*c.Stride, (*[4][Lanes]float64)(all))
	}
	return true
}
