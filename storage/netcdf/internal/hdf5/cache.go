package hdf5

import (
	"container/list"
	"context"
	"sync"
)

// entryOverhead is roughly what an entry costs beside its value.
const entryOverhead = 200

// cache keeps the most recently used values within a budget of bytes, and always the
// last one. A value is loaded once however many goroutines want it, with no lock held.
type cache[K comparable, V any] struct {
	budget int

	mu      sync.Mutex
	entries map[K]*list.Element
	recent  list.List // of *cacheEntry, newest first
	used    int
	loading map[K]chan struct{}
}

type cacheEntry[K comparable, V any] struct {
	key   K
	value V
	size  int
}

// get returns a key's value, or loads it with its size. load must not use the same
// cache. Errors are not shared: one query's cancellation must not fail another.
func (c *cache[K, V]) get(ctx context.Context, key K, load func() (V, int, error)) (V, error) {
	for {
		value, found, pending := c.claim(key)
		if found {
			return value, nil
		}
		if pending == nil {
			break
		}
		select {
		case <-pending:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
	defer c.finish(key)
	value, size, err := load()
	if err == nil {
		c.put(key, value, size)
	}
	return value, err
}

// claim returns the value, or another's load to wait for. With neither, the caller must load and finish.
func (c *cache[K, V]) claim(key K) (value V, found bool, pending <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.recent.MoveToFront(element)
		return element.Value.(*cacheEntry[K, V]).value, true, nil
	}
	if pending = c.loading[key]; pending == nil {
		if c.loading == nil {
			c.loading = map[K]chan struct{}{}
		}
		c.loading[key] = make(chan struct{})
	}
	return value, false, pending
}

func (c *cache[K, V]) finish(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.loading[key])
	delete(c.loading, key)
}

func (c *cache[K, V]) put(key K, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[K]*list.Element{}
	}
	size += entryOverhead
	c.entries[key] = c.recent.PushFront(&cacheEntry[K, V]{key, value, size})
	for c.used += size; c.used > c.budget && c.recent.Len() > 1; {
		oldest := c.recent.Remove(c.recent.Back()).(*cacheEntry[K, V])
		delete(c.entries, oldest.key)
		c.used -= oldest.size
	}
}

func (c *cache[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.used = nil, 0
	c.recent.Init()
	if len(c.loading) == 0 {
		c.loading = nil
	}
}
