package zarr

import (
	"container/list"
	"context"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	indexCacheBytes = 32 << 20
	entryOverhead   = 512
	// minCachedShards stay whatever their size, so that a scan of a few variables does not thrash.
	minCachedShards = 4
)

// shardKey names a file, or at a greater depth a shard within it.
type shardKey struct {
	file  string
	depth int
	extent
}

// indexCache keeps the shards' indexes that were used last, and reads each once however many wait for it.
type indexCache struct {
	capacity int

	mu      sync.Mutex
	entries map[shardKey]*cacheEntry
	recent  list.List // of the entries that are ready, newest first
	bytes   int
}

type cacheEntry struct {
	key   shardKey
	done  chan struct{}
	place *list.Element // nil until it is ready

	shard     *shard
	err       error
	abandoned bool // err is its reader's cancellation, which is nothing to those who wait
}

func (e *cacheEntry) size() int { return entryOverhead + len(e.shard.index.entries) }

// get returns a shard, calling read if nobody has. Failures are not kept.
func (c *indexCache) get(ctx context.Context, key shardKey, read func() (*shard, error)) (*shard, error) {
	for {
		entry, isNew := c.claim(key)
		if isNew {
			c.fill(ctx, entry, read)
			return entry.shard, entry.err
		}
		select {
		case <-entry.done:
			if !entry.abandoned {
				return entry.shard, entry.err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *indexCache) claim(key shardKey) (entry *cacheEntry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry = c.entries[key]; entry != nil {
		if entry.place != nil {
			c.recent.MoveToFront(entry.place)
		}
		return entry, false
	}
	if c.entries == nil {
		c.entries = map[shardKey]*cacheEntry{}
	}
	entry = &cacheEntry{key: key, done: make(chan struct{})}
	c.entries[key] = entry
	return entry, true
}

func (c *indexCache) fill(ctx context.Context, entry *cacheEntry, read func() (*shard, error)) {
	defer c.settle(ctx, entry)
	defer fault.Contain(&entry.err)
	entry.shard, entry.err = read()
}

func (c *indexCache) settle(ctx context.Context, entry *cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(entry.done)
	if entry.err != nil {
		entry.abandoned = ctx.Err() != nil
		delete(c.entries, entry.key)
		return
	}
	entry.place = c.recent.PushFront(entry)
	for c.bytes += entry.size(); c.bytes > c.capacity && c.recent.Len() > minCachedShards; {
		oldest := c.recent.Remove(c.recent.Back()).(*cacheEntry)
		delete(c.entries, oldest.key)
		c.bytes -= oldest.size()
		oldest.release()
	}
}

func (c *indexCache) releaseFiles() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		if entry.place != nil {
			entry.release()
		}
	}
}

func (e *cacheEntry) release() {
	if e.shard.file != nil {
		e.shard.file.Release()
	}
}
