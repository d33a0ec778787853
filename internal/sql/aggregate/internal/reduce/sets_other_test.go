//go:build !amd64 || noasm || ravel_portable

package reduce

import "testing"

func eachInstructionSet(_ *testing.T, test func()) { test() }
