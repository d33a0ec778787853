//go:build !linux

package staging

import "os"

// renameNew renames to a path that was free.
func renameNew(temp, path string) error { return os.Rename(temp, path) }

// exchange swaps two paths.
func exchange(temp, path string) error { return exchangeInSteps(temp, path) }
