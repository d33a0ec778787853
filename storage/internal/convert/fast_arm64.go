//go:build arm64 && !noasm && !ravel_portable

package convert

import "github.com/ravelsql/ravel/storage/internal/convert/internal/neon"

// kernelFor returns the kernel from one number's type to another's, or nil if there is none.
func kernelFor(from, to any) kernel {
	var toFloat32, toFloat64 kernel
	switch from.(type) {
	case int16:
		toFloat32, toFloat64 = neon.Int16ToFloat32, neon.Int16ToFloat64
	case uint16:
		toFloat32, toFloat64 = neon.Uint16ToFloat32, neon.Uint16ToFloat64
	}
	switch to.(type) {
	case float32:
		return toFloat32
	case float64:
		return toFloat64
	default:
		return nil
	}
}
