package part

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/run/budget"
)

// Place is a position in a sequence, such as a row in a column of a row group.
type Place struct {
	Sequence any // comparable
	Position int64
}

// Shelf keeps about one item for each worker between its calls: a block that its next
// column will need, or a decoder that stopped where its next block starts.
// Their memory is on loan from the statements that left them.
// The zero value is empty, and it is safe for concurrent use.
type Shelf[T any] struct {
	mu    sync.Mutex
	items []shelved[T] // oldest first
}

type shelved[T any] struct {
	Place
	item  *T
	repay func() // nil until it is charged
}

func shelfRoom() int { return runtime.GOMAXPROCS(0) + 2 }

// Put leaves an item of some size at a place, if there is memory for it. The oldest one makes room.
func (s *Shelf[T]) Put(ctx context.Context, at Place, item *T, bytes int64) {
	s.mu.Lock()
	s.put(shelved[T]{Place: at, item: item})
	s.mu.Unlock()
	_ = s.Charge(ctx, item, bytes, "a table") // the item only saves time
}

// Charge sets the size of an item that was left here. If that does not fit, it drops the item and fails in a name.
func (s *Shelf[T]) Charge(ctx context.Context, item *T, bytes int64, who string) error {
	s.settle(item, nil)
	repay, err := budget.Borrow(ctx, bytes, who, func() { s.drop(item) })
	if err != nil {
		s.drop(item)
		return err
	}
	s.settle(item, repay)
	return nil
}

// settle replaces an item's loan. If the item has gone meanwhile, it repays the new one.
func (s *Shelf[T]) settle(item *T, repay func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(item); i >= 0 {
		repay, s.items[i].repay = s.items[i].repay, repay
	}
	if repay != nil {
		repay()
	}
}

func (s *Shelf[T]) drop(item *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := s.index(item); i >= 0 {
		s.remove(i)
	}
}

func (s *Shelf[T]) put(held shelved[T]) {
	if len(s.items) >= shelfRoom() {
		s.remove(0)
	}
	s.items = append(s.items, held)
}

func (s *Shelf[T]) remove(i int) *T {
	held := s.items[i]
	if s.items = slices.Delete(s.items, i, i+1); held.repay != nil {
		held.repay()
	}
	return held.item
}

func (s *Shelf[T]) index(item *T) int {
	return slices.IndexFunc(s.items, func(held shelved[T]) bool { return held.item == item })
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

// Share returns the item at a place, and leaves it there for others.
// If there was none it is new, and whoever fills it calls Charge.
func (s *Shelf[T]) Share(at Place) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := shelved[T]{Place: at, item: new(T)}
	if i := s.find(at); i >= 0 {
		held = s.items[i]
		s.items = slices.Delete(s.items, i, i+1)
	}
	s.put(held)
	return held.item
}
