//go:build arm64 && !noasm && !ravel_portable

package shuffle

// Each kernel joins n cells, a positive multiple of vectorBytes, from as many planes as its name says.

//go:noescape
func interleave2NEON(dst []byte, planes [][]byte, first, n int)

//go:noescape
func interleave4NEON(dst []byte, planes [][]byte, first, n int)

//go:noescape
func interleave8NEON(dst []byte, planes [][]byte, first, n int)
