package engine

import (
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// names holds the current version of a namespace. A statement keeps the version that it began with.
type names struct {
	mu      sync.Mutex
	current catalog.Namespace
	closed  bool
}

// snapshot returns the current version, whose tables last until done is called.
func (n *names) snapshot() (_ catalog.Namespace, done func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	version := n.current
	hold(version)
	return version, sync.OnceFunc(func() { letGo(version) })
}

func hold(names catalog.Namespace) {
	for _, table := range names.Kept {
		table.Hold()
	}
}

func letGo(names catalog.Namespace) {
	for _, table := range names.Kept {
		table.LetGo()
	}
}

// change edits a copy of the names, and keeps it unless the edit fails.
func (n *names) change(edit func(catalog.Namespace) error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return errClosed
	}
	next := n.current.Clone()
	if err := edit(next); err != nil {
		return err
	}
	hold(next)
	letGo(n.current)
	n.current = next
	return nil
}

func (n *names) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = true
	for _, dataset := range n.current.Datasets {
		release(dataset)
	}
	letGo(n.current)
	n.current.Kept = nil
}

// forget removes the source, the table or the view of a name.
func forget(names catalog.Namespace, name string) {
	release(names.Datasets[name])
	delete(names.Datasets, name)
	delete(names.Views, name)
	delete(names.Kept, name)
}

func release(dataset *grid.Dataset) {
	if dataset != nil && dataset.Live != nil {
		dataset.Live.Close()
	}
}
