package pages

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

func allocate[T any](n int) []T {
	var zero T
	width := int(unsafe.Sizeof(zero))
	huge := (n*width + hugePage/2) / hugePage * hugePage // bytes, to the nearest page
	if huge == 0 || hugePage%width != 0 {
		return make([]T, n)
	}
	values := make([]T, max(n, huge/width)+hugePage/width)
	values = values[int(-uintptr(unsafe.Pointer(&values[0]))%hugePage)/width:]
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*width)
	// Both are hints, which an older kernel refuses.
	_ = unix.Madvise(memory[:huge], unix.MADV_HUGEPAGE)
	_ = unix.Madvise(memory[:n*width], unix.MADV_POPULATE_WRITE)
	return values[:n:n]
}
