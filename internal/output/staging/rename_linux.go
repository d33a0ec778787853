package staging

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// renameNew renames to a path that was free, and fails if it no longer is.
func renameNew(temp, path string) error {
	return renameWith(unix.RENAME_NOREPLACE, temp, path, os.Rename)
}

// exchange swaps two paths.
func exchange(temp, path string) error {
	return renameWith(unix.RENAME_EXCHANGE, temp, path, exchangeInSteps)
}

// renameWith falls back where the file system lacks the flag, as NFS does.
func renameWith(flag uint, temp, path string, fallback func(temp, path string) error) error {
	switch err := unix.Renameat2(unix.AT_FDCWD, temp, unix.AT_FDCWD, path, flag); {
	case err == nil:
		return nil
	case errors.Is(err, unix.EEXIST):
		return &os.LinkError{Op: "rename", Old: temp, New: path, Err: err}
	default:
		return fallback(temp, path)
	}
}
