// Package cache is an engine's one cache: of chunks, shard indexes, HDF5 metadata and blocks of tables.
package cache

import (
	"container/list"
	"sync"

	"github.com/ravelsql/ravel/internal/run/budget"
)

// EntryBytes is about what an entry takes besides its value.
const EntryBytes = 320

// Cache keeps what can be read again, inside the engine's memory limit. It is safe for concurrent use.
//
// There is one so that there is one answer to how much memory caching takes, and one place where
// a query that is short of memory gets it back. Every byte is charged to the budget. What is not in
// use goes, least recently used first, when the whole passes its share or when the budget asks.
//
// Entries are never checked against their source. Each belongs to an [Owner], which is one version of
// a source or one statement, and goes with it. So a key is only ever looked up in the version
// that it was read from, and nothing has to be invalidated by name.
//
// An owner keeps each kind of value in a typed [Space] with a bound of its own, far below the
// share of the whole. That is what stops a scan from flushing other sources' entries, and a short
// program from growing to a quarter of the machine's memory.
type Cache struct {
	memory   *budget.Budget
	capacity int64

	mu     sync.Mutex
	recent list.List // of every *entry, the least recently used first
	stats  Stats
}

// Stats are a cache's counters.
type Stats struct {
	Hits, Misses, Evictions int64
	// Bytes are those held now.
	Bytes int64
	// Handles are those not yet released. Between statements there are none.
	Handles int64
}

// New returns an empty cache, from which memory takes bytes back when it runs short.
func New(memory *budget.Budget) *Cache {
	c := &Cache{memory: memory, capacity: int64(float64(memory.Total()) * float64(budget.Cache))}
	memory.ShedFrom(c.shed)
	return c
}

// Stats returns the counters.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// entry is the part of a Handle that does not depend on its types. All of it is under the cache's lock.
type entry struct {
	group            *group
	inCache, inGroup *list.Element // nil once no key leads to it
	users            int
	size             int64
	fleeting         bool
	key              any
	free             func()
}

// shed is a budget.Shedder. A query that meets its own limit drops only its own entries.
func (c *Cache) shed(n int64, from *budget.Budget) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.stats.Bytes
	ofOthers := func(e *entry) bool { return !from.Holds(e.group.owner.account) }
	c.evict(&c.recent, ofOthers, func() bool { return c.stats.Bytes > before-n })
	return c.stats.Bytes < before
}

// trim makes room for more bytes in a group. It spares one entry, whatever its size.
func (c *Cache) trim(g *group, more int64, kept *entry) {
	spared := func(e *entry) bool { return e == kept }
	c.evict(&g.recent, spared, func() bool { return g.held+more > g.room.Bytes || g.recent.Len() > g.room.Entries })
	c.evict(&c.recent, spared, func() bool { return c.stats.Bytes+more > c.capacity })
}

// evict drops the oldest idle entries of a list, for as long as there is a need.
func (c *Cache) evict(entries *list.List, spared func(*entry) bool, needed func() bool) {
	for place := entries.Front(); place != nil && needed(); {
		e := place.Value.(*entry)
		if place = place.Next(); e.users == 0 && !spared(e) {
			c.stats.Evictions++
			c.remove(e)
		}
	}
}

// removeAll removes those entries of a list that match.
func (c *Cache) removeAll(entries *list.List, matches func(*entry) bool) {
	for place := entries.Front(); place != nil; {
		e := place.Value.(*entry)
		if place = place.Next(); matches(e) {
			c.remove(e)
		}
	}
}

// remove forgets an entry's key. Its memory is freed now, or by its last user.
func (c *Cache) remove(e *entry) {
	if e.inCache != nil {
		c.recent.Remove(e.inCache)
		e.group.recent.Remove(e.inGroup)
		e.inCache, e.inGroup = nil, nil
		e.group.forget(e.key)
	}
	if e.users == 0 {
		if e.free != nil {
			e.free()
		}
		c.resize(e, -e.size)
		e.free = nil
	}
}

// resize counts bytes that have been reserved, or gives some back.
func (c *Cache) resize(e *entry, by int64) {
	e.size, e.group.held, c.stats.Bytes = e.size+by, e.group.held+by, c.stats.Bytes+by
	if by < 0 {
		e.group.owner.account.Release(-by)
	}
}

func (c *Cache) touch(e *entry) {
	c.recent.MoveToBack(e.inCache)
	e.group.recent.MoveToBack(e.inGroup)
}
