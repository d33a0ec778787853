//go:build unix

package source

import (
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// rawFile is a bare descriptor. An os.File would cost several more system
// calls to open, in trying to register a regular file with the poller.
type rawFile int

// openRegular opens without blocking, so that a FIFO is refused rather than
// waited on. The flag has no effect on reads from a regular file.
func openRegular(path string) (descriptor, identity, error) {
	fd, err := uninterrupted(func() (int, error) {
		return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	})
	if err != nil {
		return nil, identity{}, err
	}
	var stat unix.Stat_t
	if _, err = uninterrupted(func() (int, error) { return 0, unix.Fstat(fd, &stat) }); err == nil {
		switch stat.Mode & unix.S_IFMT {
		case unix.S_IFREG:
			return rawFile(fd), identityIn(&stat), nil
		case unix.S_IFDIR:
			err = checkRegular(fs.ModeDir)
		default:
			err = checkRegular(fs.ModeIrregular)
		}
	}
	discard(rawFile(fd))
	return nil, identity{}, err
}

func (disk) stat(path string) (identity, error) {
	var stat unix.Stat_t
	_, err := uninterrupted(func() (int, error) { return 0, unix.Stat(path, &stat) })
	return identityIn(&stat), err
}

func identityIn(stat *unix.Stat_t) identity {
	return identity{inode: stat.Ino, size: stat.Size, modified: stat.Mtim.Nano(), altered: stat.Ctim.Nano()}
}

func (f rawFile) ReadAt(dst []byte, offset int64) (int, error) {
	const longestRead = 1 << 30 // macOS refuses 2 GiB
	done := 0
	for done < len(dst) {
		n, err := uninterrupted(func() (int, error) {
			return unix.Pread(int(f), dst[done:min(len(dst), done+longestRead)], offset+int64(done))
		})
		if err != nil {
			return done, err
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}

func (f rawFile) Close() error { return unix.Close(int(f)) }

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
