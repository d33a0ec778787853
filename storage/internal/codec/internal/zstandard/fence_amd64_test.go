//go:build amd64 && unix && !noasm && !ravel_portable

package zstandard

import (
	"os"

	"golang.org/x/sys/unix"
)

const fencedBytes = 2 << 20

// fenced is memory between two pages that fault, so that a stray read shows as well as a stray write.
type fenced []byte

var inputs, outputs = newFenced(), newFenced()

func newFenced() fenced {
	page := os.Getpagesize()
	inner := must(unix.Mmap(-1, 0, fencedBytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE))[page:][:fencedBytes]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		panic(err)
	}
	return inner
}

func (f fenced) place(n int, atEnd bool) []byte {
	if atEnd {
		f = f[len(f)-n:]
	}
	return f[:n:n]
}
