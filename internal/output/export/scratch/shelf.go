// Package scratch holds what a writer must put aside until it has seen the whole result.
package scratch

import (
	"bytes"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/tempfile"
)

// mostHeld bounds the memory of a Shelf. Beyond it, the system's page cache does as well.
const mostHeld = 32 << 20

// Shelf keeps blocks of bytes: the first in memory, and the rest in a
// temporary file. It is safe for concurrent use.
type Shelf struct {
	tempDir string
	memory  *budget.Budget

	mu   sync.Mutex
	held [][]byte
	file *tempfile.File
	size int64
}

// Ref is where a block is: at an offset in the file, or if At is negative, in memory.
// The zero Ref is the empty block.
type Ref struct{ At, Len int64 }

// NewShelf returns an empty shelf, which the caller closes.
func NewShelf(tempDir string, memory *budget.Budget) *Shelf {
	return &Shelf{tempDir: tempDir, memory: memory.Child()}
}

// Put stores a copy of a block.
func (s *Shelf) Put(block []byte) (Ref, error) {
	ref, err := s.allot(block)
	if err == nil && ref.At >= 0 {
		_, err = s.file.WriteAt(block, ref.At)
	}
	return ref, failure(err)
}

func (s *Shelf) allot(block []byte) (_ Ref, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := int64(len(block))
	if s.memory.Used()+size <= min(mostHeld, s.memory.Share(budget.Shelf)) && s.memory.TryReserve(size) {
		s.held = append(s.held, bytes.Clone(block))
		return Ref{-int64(len(s.held)), size}, nil
	}
	if s.file == nil {
		if s.file, err = tempfile.Create(s.tempDir); err != nil {
			return Ref{}, err
		}
	}
	s.size += size
	return Ref{s.size - size, size}, nil
}

// Get returns a block, in buf if that is large enough.
func (s *Shelf) Get(ref Ref, buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], int(ref.Len))[:ref.Len]
	if ref.At < 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		copy(buf, s.held[-ref.At-1])
		return buf, nil
	}
	_, err := s.file.ReadAt(buf, ref.At)
	return buf, failure(err)
}

// Close frees the memory and the file, and returns the bytes that went to disk.
func (s *Shelf) Close(chores *chore.List) (spilled int64) {
	s.memory.ReleaseAll()
	if s.file != nil {
		s.file.Remove(chores)
	}
	return s.size
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.ErrIO, "cannot keep part of the result in a temporary file: %w", err)
}
