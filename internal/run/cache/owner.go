package cache

import (
	"sync"

	"github.com/ravelsql/ravel/internal/run/budget"
)

// Owner is what entries live and die with: one version of a source, or one statement.
type Owner struct {
	cache   *Cache
	account *budget.Budget

	// Under the cache's lock:
	groups map[*group]struct{} // that have had entries
	closed bool

	only sync.Map // of SpaceOf's spaces, by a nil pointer of their type
}

// NewOwner returns an owner whose entries are charged to the engine.
func (c *Cache) NewOwner() *Owner { return c.OwnerIn(c.memory) }

// OwnerIn returns an owner whose entries are charged to an account. Close it before the account ends.
func (c *Cache) OwnerIn(account *budget.Budget) *Owner {
	return &Owner{cache: c, account: account, groups: map[*group]struct{}{}}
}

// Private returns the owner of a cache of its own, for a source that is opened outside any engine.
func Private() *Owner { return New(budget.New(budget.Default())).NewOwner() }

// Refresh drops the owner's fleeting entries.
func (o *Owner) Refresh() {
	o.cache.mu.Lock()
	defer o.cache.mu.Unlock()
	for g := range o.groups {
		if g.fleeting {
			g.fleeting = false
			o.cache.removeAll(&g.recent, func(e *entry) bool { return e.fleeting })
		}
	}
}

// Close drops the owner's entries, now or as they are released, and keeps none in future.
func (o *Owner) Close() {
	o.cache.mu.Lock()
	defer o.cache.mu.Unlock()
	o.closed = true
	for g := range o.groups {
		o.cache.removeAll(&g.recent, func(*entry) bool { return true })
	}
}
