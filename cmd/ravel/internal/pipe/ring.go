package pipe

import (
	"os"
	"sync"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// spareSlots are never borrowed, so that a query which nobody reads cannot hold up the others.
const spareSlots = 2

// ring is memory that the client shares, in slots which it fills with cells and the engine frees.
// Cells are read where they are while there are slots to spare, and are otherwise copied out.
type ring struct {
	mu        sync.Mutex
	memory    []byte
	slotBytes int
	borrowed  int
}

// open maps a file, which the client may then remove.
func (r *ring) open(path string, slotBytes int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.memory != nil || slotBytes < 1 || slotBytes%8 != 0 {
		return fault.New(fault.ErrQuery, "memory is shared once, in slots of a multiple of 8 bytes")
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.New(fault.ErrIO, "%w", err)
	}
	defer file.Close()
	r.slotBytes = slotBytes
	r.memory, err = mapFile(file)
	return err
}

// close is called once no cells are in use.
func (r *ring) close() {
	if r.memory != nil {
		unmap(r.memory)
	}
}

func (r *ring) slots() int { return len(r.memory) / max(r.slotBytes, 1) }

// slot returns the first bytes of a slot.
func (r *ring) slot(index, length int) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if index < 0 || index >= r.slots() || length < 0 || length > r.slotBytes {
		return nil, fault.New(fault.ErrQuery, "the shared memory has no slot %d of %d bytes", index, length)
	}
	return r.memory[index*r.slotBytes:][:length:length], nil
}

// borrow reports whether one more slot may be kept until giveBack.
func (r *ring) borrow() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.borrowed >= r.slots()-spareSlots {
		return false
	}
	r.borrowed++
	return true
}

// giveBack returns the slot that some cells are in, if they are in one.
func (r *ring) giveBack(cells []byte) (index int, borrowed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(cells))) - uintptr(unsafe.Pointer(unsafe.SliceData(r.memory)))
	if offset >= uintptr(len(r.memory)) {
		return 0, false
	}
	r.borrowed--
	return int(offset) / r.slotBytes, true
}
