//go:build amd64 && !noasm && !ravel_portable

package reduce

import (
	"testing"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// eachInstructionSet runs a test with the AVX-512 kernels, if the processor has them, and without.
func eachInstructionSet(t *testing.T, test func()) {
	t.Helper()
	if simd.Wide {
		test()
		simd.Wide = false
		defer func() { simd.Wide = true }()
	}
	test()
}
