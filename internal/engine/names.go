package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/engine/stored"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// names holds the current version of a namespace. A statement keeps the version that it began with.
type names struct {
	// under is the engine's names, if these are a session's. They are seen through these, but never changed.
	under *names
	// quota, if set, is charged for the definitions.
	quota *budget.Budget

	mu      sync.Mutex
	current catalog.Namespace
	closed  error
}

// snapshot returns all that a statement sees, and the part of it that it may change. The tables last until done is called.
func (n *names) snapshot() (all, own catalog.Namespace, done func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	all, own = n.current, n.current
	if n.under != nil {
		shared, _, leave := n.under.snapshot()
		defer leave()
		all = own.Over(shared)
	}
	hold(all)
	return all, own, sync.OnceFunc(func() { letGo(all) })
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
	if n.closed != nil {
		return n.closed
	}
	next := n.current.Clone()
	if err := edit(next); err != nil {
		return err
	}
	if err := n.charge(next); err != nil {
		return err
	}
	hold(next)
	letGo(n.current)
	n.current = next
	return nil
}

// charge makes the quota hold the size of a version's definitions.
func (n *names) charge(next catalog.Namespace) error {
	if n.quota == nil {
		return nil
	}
	more := definitionBytes(next) - n.quota.Used()
	if more <= 0 {
		n.quota.Release(-more)
		return nil
	}
	return stored.Claim(n.quota, more)
}

// definitionBytes estimates what names hold, apart from the cells of tables.
func definitionBytes(names catalog.Namespace) int64 {
	const perName, perValue = 1 << 10, 64
	size := perName * (len(names.Kept) + len(names.Views) + len(names.Macros) + len(names.TableMacros) + len(names.Variables))
	for name := range names.Kept {
		size += len(name)
		for _, column := range names.Datasets[name].Variables {
			size += perValue + len(column.Name)
		}
	}
	for _, view := range names.Views {
		size += len(view.SQL)
	}
	for _, macro := range slices.AppendSeq(slices.Collect(maps.Values(names.Macros)), maps.Values(names.TableMacros)) {
		size += len(macro.SQL)
	}
	for name, variable := range names.Variables {
		size += len(name) + len(variable.Text)
		for _, item := range variable.Items {
			size += perValue + len(item.Text)
		}
	}
	return int64(size)
}

// close frees what the names hold. Changes then fail with an error.
func (n *names) close(why error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed = why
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
