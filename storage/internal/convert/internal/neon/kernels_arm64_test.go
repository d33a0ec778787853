//go:build arm64 && !noasm && !ravel_portable && (linux || darwin)

package neon

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/ravelsql/ravel/internal/testing/fence"
)

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

func bitsOf[D float32 | float64](v D) uint64 {
	if single, ok := any(v).(float32); ok {
		return uint64(math.Float32bits(single))
	}
	return math.Float64bits(float64(v))
}

func checkEveryCell[S int16 | uint16, D float32 | float64](t *testing.T, kernel func(dst, src []byte, n int, o *[5]uint64) bool) {
	t.Helper()
	cells := fence.Copy(t, make([]S, 1<<16))
	for i := range cells {
		cells[i] = S(i * 40503) // an odd factor gives each value once, with signs mixed in a vector
	}
	for _, packing := range [][2]D{{0.1, 273.15}, {-1, D(math.Copysign(0, -1))}} {
		scale, offset := packing[0], packing[1]
		for lane := range 9 {
			o := [5]uint64{3: bitsOf(scale), 4: bitsOf(offset)}
			var missing []S
			if lane < 8 {
				missing = []S{cells[lane], cells[len(cells)-1-lane]}
				o[0], o[1], o[2] = uint64(int64(missing[0])), uint64(int64(missing[1])), math.MaxUint64
			}
			got := fence.Copy(t, make([]D, len(cells)))
			kernel(bytesOf(got), bytesOf(cells), len(cells), &o)
			for i, v := range cells {
				want := D(D(v)*scale) + offset
				if slices.Contains(missing, v) {
					want = D(math.NaN())
				}
				if bitsOf(got[i]) != bitsOf(want) && (!math.IsNaN(float64(got[i])) || !math.IsNaN(float64(want))) {
					t.Fatalf("%T %v to %T, packed by %v, missing %v: got %v, want %v", v, v, want, packing, missing, got[i], want)
				}
			}
		}
	}
}

func TestEveryCellUnpacksToTheBitsOfPlainArithmetic(t *testing.T) {
	checkEveryCell[int16, float32](t, Int16ToFloat32)
	checkEveryCell[uint16, float32](t, Uint16ToFloat32)
	checkEveryCell[int16, float64](t, Int16ToFloat64)
	checkEveryCell[uint16, float64](t, Uint16ToFloat64)
}
