//go:build !linux

package robustness

import "testing"

// capped would cap the test's memory and time, which only Linux does reliably.
func capped(*testing.T) bool { return true }
