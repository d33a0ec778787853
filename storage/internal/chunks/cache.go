package chunks

import (
	"container/list"
	"context"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
)

const (
	cacheBytes = 48 << 20
	// entryBytes is about what an entry takes besides its cells.
	entryBytes = 512
)

// cache holds decoded chunks. Those in use stay whatever their size; the others
// are dropped, least recently used first, to keep within the capacity.
type cache struct {
	memory *budget.Budget

	mu             sync.Mutex
	capacity, held int64
	entries        map[cacheKey]*entry
	idle           list.List // of entries with no users, oldest first

	buffers sync.Pool // of *[]byte, from dropped entries
}

// cacheKey is a chunk of an *Array, or a block of a *Blocks.
type cacheKey struct {
	owner  any
	number int
}

// entry is a decoded chunk. Once ready, its content does not change.
type entry struct {
	key   cacheKey
	ready chan struct{}
	valid bool // false if loading failed

	absent   bool
	cellSize int
	cells    []byte
	strings  []string
	block    vec.Vector

	buffer *[]byte // that holds cells, or else
	free   func()  // lets go of what does

	// Under the cache's lock:
	users int
	size  int64
	place *list.Element
}

func (e *entry) Cells(first, n int, _ []byte) ([]byte, error) {
	return e.cells[first*e.cellSize:][:n*e.cellSize], nil
}

func (e *entry) Strings(first, n int) ([]string, error) { return e.strings[first:][:n], nil }

// acquire returns a chunk for the caller to release. Only one caller loads it; if
// that fails, perhaps through its own cancellation, the next one tries.
func (c *cache) acquire(ctx context.Context, key cacheKey, access grid.Access, clock *meter.Clock, load func(*entry) error) (*entry, error) {
	for {
		e, fresh := c.use(key, access)
		var err error
		if fresh {
			err = c.load(e, load)
		} else {
			err = await(ctx, e.ready, clock, meter.WaitWorker)
		}
		if err == nil && e.valid {
			return e, nil
		}
		if c.release(e); err != nil {
			return nil, err
		}
	}
}

func (c *cache) use(key cacheKey, access grid.Access) (e *entry, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e = c.entries[key]; e == nil {
		if access == grid.Split {
			c.dropPassed(key.owner)
		}
		e, fresh = &entry{key: key, ready: make(chan struct{})}, true
		c.entries[key] = e
	} else if e.users == 0 {
		c.idle.Remove(e.place)
	}
	e.users++
	return e, fresh
}

// dropPassed drops the idle chunks of a scan that moves forwards, but for the
// latest, to which a slow worker may yet come.
func (c *cache) dropPassed(owner any) {
	var earlier *entry
	for place := c.idle.Front(); place != nil; place = place.Next() {
		if e := place.Value.(*entry); e.key.owner == owner {
			if earlier != nil {
				c.drop(earlier)
			}
			earlier = e
		}
	}
}

func (c *cache) load(e *entry, load func(*entry) error) error {
	defer func() { // even after a panic, so that nobody waits for ever
		if !e.valid {
			c.mu.Lock()
			delete(c.entries, e.key)
			c.mu.Unlock()
		}
		close(e.ready)
	}()
	err := load(e)
	e.valid = err == nil
	return err
}

// charge makes room for n more bytes in an entry that is being loaded.
func (c *cache) charge(e *entry, n int64, who string) error {
	c.mu.Lock()
	c.shrink(c.capacity - n)
	c.mu.Unlock()
	if err := c.memory.Reserve(n, who); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e.size, c.held = e.size+n, c.held+n
	return nil
}

// grow adds to the capacity, unless that would pass the cache's share of the memory.
func (c *cache) grow(n int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	fits := c.capacity > 0 && c.capacity+n <= c.memory.Share(budget.ChunkCache)
	if fits {
		c.capacity += n
	}
	return fits
}

// Shed implements budget.Cache.
func (c *cache) Shed(n int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	idle := c.idle.Len()
	c.shrink(c.held - n)
	return c.idle.Len() < idle
}

func (c *cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.users--; e.users > 0 {
		return
	}
	e.place = c.idle.PushBack(e)
	if !e.valid {
		c.drop(e)
	}
	// The latest stays even if it is too large, or a large chunk could never be shared.
	if c.capacity > 0 {
		c.shrink(max(min(c.capacity, c.memory.Share(budget.ChunkCache)), e.size))
	} else {
		c.shrink(0)
	}
}

// shrink drops idle entries until at most limit bytes are held.
func (c *cache) shrink(limit int64) {
	for c.held > limit && c.idle.Len() > 0 {
		c.drop(c.idle.Front().Value.(*entry))
	}
}

func (c *cache) drop(e *entry) {
	c.idle.Remove(e.place)
	if e.valid {
		delete(c.entries, e.key)
	}
	if e.free != nil {
		e.free()
	}
	if e.buffer != nil {
		c.buffers.Put(e.buffer)
	}
	c.held -= e.size
	c.memory.Release(e.size)
}

// takeBuffer returns n bytes of arbitrary content.
func (c *cache) takeBuffer(n int) *[]byte {
	if buffer, ok := c.buffers.Get().(*[]byte); ok && len(*buffer) == n {
		return buffer
	}
	buffer := make([]byte, n)
	return &buffer
}

func (c *cache) holds(key cacheKey) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key] != nil
}

// close drops the idle entries now, and the others as they are released.
func (c *cache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.capacity = 0
	c.shrink(0)
}
