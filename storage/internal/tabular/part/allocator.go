package part

import (
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/limits"
)

// Allocator is Go's allocator for Arrow's decoders, which pass on the sizes that a file declares.
// The interface has no error, so it refuses too large a size with a panic, for Reader.Decode to report.
type Allocator struct {
	memory.GoAllocator
	Taken atomic.Int64 // bytes, freed or not
}

// Allocate implements memory.Allocator.
func (a *Allocator) Allocate(size int) []byte {
	a.Taken.Add(int64(size))
	return a.GoAllocator.Allocate(checked(size))
}

// Reallocate implements memory.Allocator.
func (a *Allocator) Reallocate(size int, old []byte) []byte {
	a.Taken.Add(int64(size - len(old)))
	return a.GoAllocator.Reallocate(checked(size), old)
}

func checked(size int) int {
	if int64(size) > limits.ChunkBytes {
		panic(fmt.Sprintf("it declares a buffer of %d bytes", size))
	}
	return size
}
