package part

import (
	"runtime"

	"github.com/ravelsql/ravel/internal/run/cache"
)

// Place is a position in a sequence, such as a row in a column of a row group.
type Place struct {
	Sequence any // comparable
	Position int64
}

// Shelf is the part of the cache that keeps about one item for each worker between its calls: a
// block that its next column will need, or a decoder that stopped where its next block starts.
type Shelf[T any] struct {
	*cache.Space[Place, *T]
}

// NewShelf returns an empty shelf.
func NewShelf[T any](owner *cache.Owner) *Shelf[T] {
	return &Shelf[T]{cache.NewSpace[Place, *T](owner, cache.Room{Entries: runtime.GOMAXPROCS(0) + 2})}
}

// TakeAt removes the item at a place. If there is none, it returns an old or a new one to fill.
func (s *Shelf[T]) TakeAt(at Place) (item *T, found bool) {
	if item, _ = s.takeNear(at, 0); item != nil {
		return item, true
	}
	if item, old := s.Recycle(); old {
		return item, false
	}
	return new(T), false
}

// TakeBefore removes the item that is at a place or closest before it, or returns nil.
func (s *Shelf[T]) TakeBefore(at Place) (item *T, position int64) { return s.takeNear(at, at.Position) }

func (s *Shelf[T]) takeNear(at Place, within int64) (item *T, position int64) {
	place, item, _ := s.Take(func(held Place) int64 {
		if held.Sequence != at.Sequence || held.Position > at.Position {
			return -1
		}
		return within - (at.Position - held.Position)
	})
	return item, place.Position
}
