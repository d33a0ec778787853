package source

import (
	"context"
	"sync"
)

const (
	wholeCacheBytes   = 256 << 20
	wholeCacheMinimum = 2   // files, however large
	wholeOverhead     = 256 // bytes of bookkeeping for each
)

// whole is all of a file's content.
type whole struct {
	data    []byte
	version string
}

// wholeCache holds the latest files that are read by range but can only be had
// whole: deflated zip entries, and files on servers that ignore Range.
type wholeCache[K comparable] struct {
	mu      sync.Mutex
	entries map[K]*wholeEntry
	order   []K // of the complete entries, oldest first
	bytes   int
}

type wholeEntry struct {
	lazy[whole]
	cost int
}

// get returns a file, which only one goroutine loads while the others wait.
func (c *wholeCache[K]) get(ctx context.Context, key K, load func() (whole, error)) (whole, error) {
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil {
		if entry = new(wholeEntry); c.entries == nil {
			c.entries = map[K]*wholeEntry{}
		}
		c.entries[key] = entry
	}
	c.mu.Unlock()
	return entry.get(ctx, func() (whole, error) {
		loaded, err := load()
		if err == nil {
			c.admit(key, entry, len(loaded.data)+wholeOverhead)
		}
		return loaded, err
	})
}

// peek returns a file if it is there, waiting for a load that is in progress.
func (c *wholeCache[K]) peek(ctx context.Context, key K) (whole, bool) {
	c.mu.Lock()
	entry := c.entries[key]
	c.mu.Unlock()
	if entry == nil {
		return whole{}, false
	}
	loaded, err := entry.get(ctx, func() (whole, error) { return whole{}, context.Canceled })
	return loaded, err == nil
}

func (c *wholeCache[K]) admit(key K, entry *wholeEntry, cost int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.cost, c.bytes, c.order = cost, c.bytes+cost, append(c.order, key)
	c.evict(wholeCacheBytes, wholeCacheMinimum)
}

func (c *wholeCache[K]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.evict(0, 0)
}

func (c *wholeCache[K]) evict(bytes, minimum int) {
	for ; c.bytes > bytes && len(c.order) > minimum; c.order = c.order[1:] {
		c.bytes -= c.entries[c.order[0]].cost
		delete(c.entries, c.order[0])
	}
}
