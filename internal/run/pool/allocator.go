package pool

// Allocator is an Arrow allocator that reuses what is freed, which spares a large result
// most of the garbage collector's work. Nothing may read an array's values after its release.
type Allocator struct{}

// Allocate returns zeroed bytes.
func (Allocator) Allocate(size int) []byte {
	if size < smallest {
		return make([]byte, size)
	}
	var b Buffer
	clear(b.Take(size))
	return (*b.held)[:size]
}

// Reallocate keeps the bytes that fit.
func (a Allocator) Reallocate(size int, old []byte) []byte {
	data := a.Allocate(size)
	copy(data, old)
	a.Free(old)
	return data
}

// Free takes back a slice as Allocate returned it.
func (Allocator) Free(data []byte) {
	if _, size := classOf(len(data)); cap(data) == size+Slack {
		whole := data[:size]
		(&Buffer{&whole}).Release()
	}
}
