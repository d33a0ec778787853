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

func (n *names) snapshot() catalog.Namespace {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.current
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
}

// forget removes the source or the view of a name.
func forget(names catalog.Namespace, name string) {
	release(names.Datasets[name])
	delete(names.Datasets, name)
	delete(names.Views, name)
}

func release(dataset *grid.Dataset) {
	if dataset != nil && dataset.Live != nil {
		dataset.Live.Close()
	}
}
