package source

import (
	"context"
	"sync"
)

// lazy is a value that one goroutine at a time tries to make. Unlike with
// sync.OnceValues, waiting can be cancelled, and a failure is not remembered:
// one query's cancellation must not fail the next.
type lazy[T any] struct {
	once  sync.Once
	turn  chan struct{}
	made  bool
	value T
}

func (l *lazy[T]) get(ctx context.Context, create func() (T, error)) (T, error) {
	return l.renew(ctx, func(T) bool { return false }, create)
}

// renew is get for a value that goes stale.
func (l *lazy[T]) renew(ctx context.Context, stale func(T) bool, create func() (T, error)) (value T, err error) {
	l.once.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if !l.made || stale(l.value) {
		l.value, err = create()
		l.made = err == nil
	}
	return l.value, err
}
