//go:build unix

package staging

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func tryLock(file *os.File) (bool, error) {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// unlock removes the file while it is still held, so that nobody else can be holding it.
func unlock(file *os.File) {
	_ = os.Remove(file.Name())
	_ = file.Close()
}
