//go:build linux || darwin

// Package fence lets tests show that assembly, which checks no bounds, stays within its slices.
package fence

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// Copy returns a copy of values, which hold no pointers, beyond whose end any read or write is a fault.
// It lasts as long as the test. The copy of nil is nil.
func Copy[T any](t *testing.T, values []T) []T {
	t.Helper()
	if len(values) == 0 {
		return values
	}
	size, page := len(values)*int(unsafe.Sizeof(values[0])), os.Getpagesize()
	end := (size + page - 1) / page * page
	room, err := syscall.Mmap(-1, 0, end+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Munmap(room); err != nil {
			t.Error(err)
		}
	})
	if err := syscall.Mprotect(room[end:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	fenced := unsafe.Slice((*T)(unsafe.Pointer(&room[end-size])), len(values))
	copy(fenced, values)
	return fenced
}
