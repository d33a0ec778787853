//go:build unix

package pipe

import (
	"os"
	"syscall"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func mapFile(file *os.File) (memory []byte, err error) {
	info, err := file.Stat()
	if err == nil {
		memory, err = syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	}
	if err != nil {
		return nil, fault.New(fault.ErrIO, "mapping %s: %w", file.Name(), err)
	}
	return memory, nil
}

func unmap(memory []byte) {
	_ = syscall.Munmap(memory) // it fails only for what was not mapped
}
