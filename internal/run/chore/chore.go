// Package chore takes from a query the work that cannot be interrupted, so that
// a cancelled query ends at once: growing a table of a gigabyte, say, or closing
// a file of that size. What the query leaves, its engine waits for when it closes.
package chore

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Backlog counts the chores that have not ended. The zero value has none.
type Backlog struct {
	mu      sync.Mutex
	running int
	idle    chan struct{} // closed when running falls to 0
}

func (b *Backlog) add(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == 0 {
		b.idle = make(chan struct{})
	}
	if b.running += n; b.running == 0 {
		close(b.idle)
	}
}

// Wait returns when no chore is left, or when ctx ends.
func (b *Backlog) Wait(ctx context.Context) {
	b.mu.Lock()
	idle := b.idle
	b.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}

// List is the chores of one query. A nil List does each on the spot.
type List struct {
	Backlog
	engine *Backlog
	query  context.Context
	// turn keeps the chores from Go to one core, so that they do not crowd out the query.
	turn sync.Mutex

	mu       sync.Mutex
	awaited  int      // calls of Await whose work is running
	deferred []func() // by Then, until there are none
}

// NewList returns the list of the query that has a context. Its chores also count in its engine's backlog.
func NewList(query context.Context, engine *Backlog) *List {
	return &List{engine: engine, query: query}
}

// Err returns the error of a query that has been cancelled.
func (l *List) Err() error {
	if l == nil {
		return nil
	}
	return l.query.Err()
}

// Go does something that the query need not wait for.
func (l *List) Go(work func()) {
	if l == nil {
		work()
		return
	}
	l.start(func() {
		l.turn.Lock()
		defer l.turn.Unlock()
		work()
	})
}

func (l *List) start(work func()) {
	l.add(1)
	l.engine.add(1)
	go func() {
		defer l.engine.add(-1)
		defer l.add(-1)
		defer fault.Contain(new(error))
		work()
	}()
}

// Await does some work, but returns without waiting for its end if the query is cancelled.
// So the work must call none of the program's code, and after an error, only a
// function that is given to Then may touch what the work does.
func (l *List) Await(work func() error) error {
	if l == nil {
		return work()
	}
	if err := l.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	l.awaited++
	l.mu.Unlock()
	outcome := make(chan error, 1)
	l.start(func() {
		var err error
		defer func() { outcome <- err }()
		defer l.endAwaited()
		defer fault.Contain(&err)
		err = work()
	})
	select {
	case err := <-outcome:
		return err
	case <-l.query.Done():
		return l.Err()
	}
}

// endAwaited lets the last work run what was deferred. It counts as running meanwhile, which keeps the order.
func (l *List) endAwaited() {
	for {
		l.mu.Lock()
		if l.awaited > 1 || len(l.deferred) == 0 {
			l.awaited--
			l.mu.Unlock()
			return
		}
		next := l.deferred[0]
		l.deferred = l.deferred[1:]
		l.mu.Unlock()
		next()
	}
}

// Then frees something that work under Await may be using: now, unless such work has been left running.
func (l *List) Then(free func()) {
	if l.Err() == nil || !l.postpone(free) {
		free()
	}
}

func (l *List) postpone(free func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.awaited > 0 {
		l.deferred = append(l.deferred, free)
	}
	return l.awaited > 0
}
