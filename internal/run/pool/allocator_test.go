package pool

import (
	"bytes"
	"testing"
)

func TestAllocatorGivesZerosAndKeepsWhatFits(t *testing.T) {
	var a Allocator
	for _, size := range []int{0, 64, smallest, smallest + 64, 100_000} {
		for range 3 {
			data := a.Allocate(size)
			if !bytes.Equal(data, make([]byte, size)) {
				t.Fatalf("%d bytes are not %d zeros", len(data), size)
			}
			ones := bytes.Repeat([]byte{1}, size)
			copy(data, ones)
			if data = a.Reallocate(2*size, data); !bytes.Equal(data, append(ones, make([]byte, size)...)) {
				t.Fatalf("doubling %d bytes changed them", size)
			}
			a.Free(data)
		}
	}
}
