package part

import (
	"runtime"
	"slices"
	"sync"
)

// Place is a position in a sequence, such as a row in a column of a row group.
type Place struct {
	Sequence any // comparable
	Position int64
}

// Shelf keeps about one item for each worker between its calls: a block that its next
// column will need, or a decoder that stopped where its next block starts.
// The zero value is empty, and it is safe for concurrent use.
type Shelf[T any] struct {
	mu    sync.Mutex
	items []shelved[T] // oldest first
}

type shelved[T any] struct {
	Place
	item *T
}

func shelfRoom() int { return runtime.GOMAXPROCS(0) + 2 }

// Put leaves an item at a place. The oldest one makes room for it.
func (s *Shelf[T]) Put(at Place, item *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(at, item)
}

func (s *Shelf[T]) put(at Place, item *T) {
	if len(s.items) >= shelfRoom() {
		s.remove(0)
	}
	s.items = append(s.items, shelved[T]{at, item})
}

func (s *Shelf[T]) remove(i int) *T {
	item := s.items[i].item
	s.items = slices.Delete(s.items, i, i+1)
	return item
}

func (s *Shelf[T]) find(at Place) int {
	return slices.IndexFunc(s.items, func(held shelved[T]) bool { return held.Place == at })
}

// Take removes the item at a place. If there is none, it returns an old or a new one to fill.
func (s *Shelf[T]) Take(at Place) (item *T, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch i := s.find(at); {
	case i >= 0:
		return s.remove(i), true
	case len(s.items) >= shelfRoom():
		return s.remove(0), false
	default:
		return new(T), false
	}
}

// TakeBefore removes the item that is at a place or closest before it, or returns nil.
func (s *Shelf[T]) TakeBefore(at Place) (item *T, position int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	best := -1
	for i, held := range s.items {
		if held.Sequence == at.Sequence && held.Position <= at.Position && held.Position >= position {
			best, position = i, held.Position
		}
	}
	if best < 0 {
		return nil, 0
	}
	return s.remove(best), position
}

// Share returns the item at a place, which is new if there was none, and leaves it there for others.
func (s *Shelf[T]) Share(at Place) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	var item *T
	if i := s.find(at); i >= 0 {
		item = s.remove(i)
	} else {
		item = new(T)
	}
	s.put(at, item)
	return item
}

// Clear drops all items.
func (s *Shelf[T]) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = nil
}
