//go:build !amd64 || noasm || ravel_portable

package zstandard

// Decode declines everything, as this build has no kernels.
func Decode(_, _ []byte) (n int, ok bool) { return 0, false }
