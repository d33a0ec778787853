//go:build amd64 && !noasm && !ravel_portable

package convert

import (
	"golang.org/x/sys/cpu"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// kernelFor returns the kernel from one number's type to another's, or nil if there is none.
func kernelFor(from, to any) kernel {
	if !cpu.X86.HasAVX2 {
		return nil
	}
	var toFloat32, toFloat64, toInt64 kernel
	switch from.(type) {
	case int8:
		toFloat32, toFloat64, toInt64 = int8ToFloat32, widest(int8ToFloat64, int8ToFloat64Wide), int8ToInt64
	case uint8:
		toFloat32, toFloat64, toInt64 = uint8ToFloat32, widest(uint8ToFloat64, uint8ToFloat64Wide), uint8ToInt64
	case int16:
		toFloat32, toFloat64, toInt64 = int16ToFloat32, widest(int16ToFloat64, int16ToFloat64Wide), int16ToInt64
	case uint16:
		toFloat32, toFloat64, toInt64 = uint16ToFloat32, widest(uint16ToFloat64, uint16ToFloat64Wide), uint16ToInt64
	case int32:
		toFloat32, toFloat64, toInt64 = int32ToFloat32, widest(int32ToFloat64, int32ToFloat64Wide), int32ToInt64
	case float32:
		toFloat32 = float32ToFloat32
	case float64:
		toFloat64 = float64ToFloat64
	}
	switch to.(type) {
	case float32:
		return toFloat32
	case float64:
		return toFloat64
	default:
		return toInt64
	}
}

func widest(avx2, avx512 kernel) kernel {
	if simd.Wide {
		return avx512
	}
	return avx2
}
