package scratch

import (
	"bytes"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/run/budget"
)

// mostHeld bounds the memory of a writer's Shelf, however high the limit.
const mostHeld = 32 << 20

// Shelf is a File whose first blocks stay in memory. Their Refs have a negative At.
type Shelf struct {
	file   *File
	memory *budget.Budget
	room   func() int64 // for more blocks in memory

	mu   sync.Mutex
	held [][]byte
}

// NewShelf returns an empty shelf, which the caller closes.
func NewShelf(disk Disk, memory *budget.Budget) *Shelf {
	own := memory.Child()
	return &Shelf{file: NewFile(disk), memory: own, room: func() int64 { return min(mostHeld, own.Share(budget.Shelf)) - own.Used() }}
}

// NewTableShelf is NewShelf for a table. All those of one account have one share of memory between them.
func NewTableShelf(disk Disk, tables *budget.Budget) *Shelf {
	return &Shelf{file: NewFile(disk), memory: tables.Child(), room: func() int64 { return tables.Share(budget.Tables) - tables.Used() }}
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
	if size > s.room() || !s.memory.TryReserve(size) {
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

// View returns a block that nobody may change. One that is in the file is read into buf.
func (s *Shelf) View(ref Ref, buf *[]byte) (_ []byte, err error) {
	if ref.At >= 0 {
		*buf, err = s.file.Get(ref, *buf)
		return *buf, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[-ref.At-1], nil
}

// Mark is how full a shelf was.
type Mark struct {
	held   int
	stored int64
}

// Mark returns the place to Rewind to.
func (s *Shelf) Mark() Mark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Mark{len(s.held), s.file.Size()}
}

// Rewind frees the blocks that were put after a mark. Nothing may use them, or put another meanwhile.
func (s *Shelf) Rewind(to Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, block := range s.held[to.held:] {
		s.memory.Release(int64(len(block)))
	}
	s.held = slices.Delete(s.held, to.held, len(s.held))
	s.file.truncate(to.stored)
}

// Close frees the memory and the file.
func (s *Shelf) Close() {
	s.memory.ReleaseAll()
	s.file.Close()
}
