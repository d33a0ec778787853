package scratch

import (
	"bytes"
	"sync"

	"github.com/ravelsql/ravel/internal/run/budget"
)

// mostHeld bounds the memory of a Shelf, however high the limit.
const mostHeld = 32 << 20

// Shelf is a File whose first blocks stay in memory. Their Refs have a negative At.
type Shelf struct {
	file   *File
	memory *budget.Budget

	mu   sync.Mutex
	held [][]byte
}

// NewShelf returns an empty shelf, which the caller closes.
func NewShelf(disk Disk, memory *budget.Budget) *Shelf {
	return &Shelf{file: NewFile(disk), memory: memory.Child()}
}

// Put stores a copy of a block.
func (s *Shelf) Put(block []byte) (Ref, error) {
	if ref, held := s.hold(block); held {
		return ref, nil
	}
	return s.file.Put(block)
}

func (s *Shelf) hold(block []byte) (Ref, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := int64(len(block))
	if s.memory.Used()+size > min(mostHeld, s.memory.Share(budget.Shelf)) || !s.memory.TryReserve(size) {
		return Ref{}, false
	}
	s.held = append(s.held, bytes.Clone(block))
	return Ref{-int64(len(s.held)), size}, true
}

// Get returns a block, in buf if that is large enough.
func (s *Shelf) Get(ref Ref, buf []byte) ([]byte, error) { return s.GetPart(ref, 0, ref.Len, buf) }

// GetPart is Get for n of a block's bytes, from an offset.
func (s *Shelf) GetPart(ref Ref, offset, n int64, buf []byte) ([]byte, error) {
	if ref.At >= 0 {
		return s.file.Get(Ref{ref.At + offset, n}, buf)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return append(buf[:0], s.held[-ref.At-1][offset:][:n]...), nil
}

// Close frees the memory and the file.
func (s *Shelf) Close() {
	s.memory.ReleaseAll()
	s.file.Close()
}
