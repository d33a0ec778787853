package budget

import (
	"maps"
	"slices"
	"sync"
)

// Cache holds memory that it can give back at any time.
type Cache interface {
	// Shed releases about n bytes, or as many as it can, and reports whether there were any.
	// Any caller of Reserve may call it, so Reserve is never called under a lock that it takes.
	Shed(n int64) bool
}

type caches struct {
	mu  sync.Mutex
	all map[Cache]struct{}
}

// Enlist lets any query take memory back from a cache, until dismiss is called.
func (b *Budget) Enlist(cache Cache) (dismiss func()) {
	c := &b.caches
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.all == nil {
		c.all = map[Cache]struct{}{}
	}
	c.all[cache] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.all, cache)
	}
}

// shed reports whether some cache gave memory back.
func (c *caches) shed(n int64) bool {
	c.mu.Lock()
	all := slices.Collect(maps.Keys(c.all))
	c.mu.Unlock()
	return slices.ContainsFunc(all, func(cache Cache) bool { return cache.Shed(n) })
}
