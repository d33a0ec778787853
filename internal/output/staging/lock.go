package staging

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	lockName = "lock"
	// lockPoll is how often a waiter asks, since a call that blocks could not be cancelled.
	lockPoll = 20 * time.Millisecond
)

// awaitLock returns a file that no other process has locked. The system unlocks it if this one dies.
func awaitLock(ctx context.Context, path string) (*os.File, error) {
	for {
		file, err := attemptLock(path)
		if file != nil || err != nil {
			return file, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}

// attemptLock returns nil if the lock is taken, or if its last holder has just removed it.
func attemptLock(path string) (*os.File, error) {
	if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, ignoreAbsence(err)
	}
	locked, err := tryLock(file)
	if locked {
		held, _ := file.Stat()
		if named, _ := os.Stat(path); os.SameFile(held, named) {
			return file, nil
		}
	}
	_ = file.Close()
	if err != nil {
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return nil, nil
}
