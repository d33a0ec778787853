//go:build arm64 && !noasm && !ravel_portable

// Package neon holds the kernels of package convert for arm64. They are apart from it so that
// testing them under an emulator does not compile the cloud clients that convert depends on.
//
// Each unpacks n cells, a positive multiple of 8, makes NaN of the missing ones, and returns false.
// The operands are two missing values, all ones if those count, the scale and the offset.
package neon

// Int16ToFloat32 unpacks signed cells in single precision.
//
//go:noescape
func Int16ToFloat32(dst, src []byte, n int, o *[5]uint64) bool

// Uint16ToFloat32 unpacks unsigned cells in single precision.
//
//go:noescape
func Uint16ToFloat32(dst, src []byte, n int, o *[5]uint64) bool

// Int16ToFloat64 unpacks signed cells in double precision.
//
//go:noescape
func Int16ToFloat64(dst, src []byte, n int, o *[5]uint64) bool

// Uint16ToFloat64 unpacks unsigned cells in double precision.
//
//go:noescape
func Uint16ToFloat64(dst, src []byte, n int, o *[5]uint64) bool
