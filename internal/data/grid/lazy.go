package grid

import (
	"context"
	"sync/atomic"
)

// Lazy keeps the first value that is loaded, for all queries. A failure is not
// remembered, so one query's cancellation does not fail the next.
type Lazy[T any] struct {
	turn chan struct{}
	kept atomic.Pointer[T]
}

// NewLazy returns a Lazy that has no value yet.
func NewLazy[T any]() *Lazy[T] { return &Lazy[T]{turn: make(chan struct{}, 1)} }

// Get returns the value, which one caller loads while the others wait.
func (l *Lazy[T]) Get(ctx context.Context, load func() (T, error)) (value T, err error) {
	if l.kept.Load() == nil {
		select {
		case l.turn <- struct{}{}:
			defer func() { <-l.turn }()
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	if loaded := l.kept.Load(); loaded != nil {
		return *loaded, nil
	}
	if value, err = load(); err == nil {
		l.kept.Store(new(value))
	}
	return value, err
}
