package source

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/tempfile"
)

const (
	wholeCacheBytes   = 256 << 20
	wholeCacheMinimum = 2        // files, however large
	wholeLeastCost    = 16 << 10 // which bounds the number of files, and so the memory that tracks them
	packBytes         = 32 << 20 // beyond which a pack takes no new copy
)

// wholeCache keeps on disk the latest files that are read by range but can only be
// had whole: deflated zip entries, and files on servers that ignore Range.
type wholeCache struct {
	chores  *chore.List // closing large files, which no query waits for
	tempDir string

	mu      sync.Mutex
	entries map[any]*wholeEntry
	kept    []*wholeEntry // the complete ones, oldest first
	bytes   int64
	filling *pack
	closed  bool
}

type wholeEntry struct {
	lazy[*whole]
	key   any
	cost  int64
	users int // the reads in progress, and the cache while it keeps the entry
}

// pack is a temporary file that copies share, so that many take few descriptors.
type pack struct {
	*tempfile.File
	size   atomic.Int64
	copies int // under the cache's lock
}

// whole is a copy of a file.
type whole struct {
	pack    *pack
	extents []extent
	size    int64
	version string
}

// extent is a part of a copy that is contiguous in its pack.
type extent struct{ start, end, inPack int64 }

// loader writes all of a file, and returns its version.
type loader func(io.Writer) (version string, err error)

// use calls read with a copy, which only one goroutine loads while the others wait.
func (c *wholeCache) use(ctx context.Context, key any, load loader, read func(*whole) error) error {
	entry := c.enter(key)
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.leave(entry)
	}()
	copied, err := entry.get(ctx, func() (*whole, error) { return c.load(ctx, entry, load) })
	if err != nil {
		return err
	}
	return read(copied)
}

// errNoCopy is what use returns when there is neither a copy nor a loader.
var errNoCopy = fault.New(fault.ErrInternal, "internal error: the file has no copy")

func newWholeCache(tempDir string) *wholeCache {
	return &wholeCache{tempDir: tempDir, chores: chore.NewList(context.Background(), new(chore.Backlog)), entries: map[any]*wholeEntry{}}
}

func (c *wholeCache) enter(key any) *wholeEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = &wholeEntry{key: key}
	}
	c.entries[key].users++
	return c.entries[key]
}

func (c *wholeCache) leave(entry *wholeEntry) {
	if entry.users--; entry.users == 0 {
		if delete(c.entries, entry.key); entry.made {
			c.vacate(entry.value.pack)
		}
	}
}

func (c *wholeCache) load(ctx context.Context, entry *wholeEntry, load loader) (_ *whole, err error) {
	if load == nil {
		return nil, errNoCopy
	}
	w := new(whole)
	if w.pack, err = c.occupy(); err != nil {
		return nil, copyFailure(err)
	}
	w.version, err = load(writerFunc(func(p []byte) (int, error) { return len(p), cmp.Or(w.append(p), ctx.Err()) }))
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.vacate(w.pack)
		return nil, err
	}
	if !c.closed {
		entry.users++
		entry.cost = max(w.size, wholeLeastCost)
		c.kept, c.bytes = append(c.kept, entry), c.bytes+entry.cost
		c.evict(wholeCacheBytes, wholeCacheMinimum)
	}
	return w, nil
}

// occupy returns the pack for a new copy.
func (c *wholeCache) occupy() (*pack, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.filling == nil || c.filling.size.Load() > packBytes {
		file, err := tempfile.Create(c.tempDir)
		if err != nil {
			return nil, err
		}
		c.filling = &pack{File: file}
	}
	c.filling.copies++
	return c.filling, nil
}

func (c *wholeCache) vacate(p *pack) {
	if p.copies--; p.copies == 0 {
		if p.Remove(c.chores); c.filling == p {
			c.filling = nil
		}
	}
}

func (c *wholeCache) evict(bytes int64, minimum int) {
	for ; c.bytes > bytes && len(c.kept) > minimum; c.kept = c.kept[1:] {
		c.bytes -= c.kept[0].cost
		c.leave(c.kept[0])
	}
}

// close drops every copy, now or when its reads end, and keeps none in future.
func (c *wholeCache) close() {
	defer c.chores.Wait(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.evict(0, 0)
}

func (w *whole) append(p []byte) error {
	n := int64(len(p))
	at := w.pack.size.Add(n) - n
	if last := len(w.extents) - 1; last >= 0 && w.extents[last].inPack+w.size-w.extents[last].start == at {
		w.extents[last].end += n
	} else {
		w.extents = append(w.extents, extent{w.size, w.size + n, at})
	}
	w.size += n
	_, err := w.pack.WriteAt(p, at)
	return copyFailure(err)
}

// readUpTo fills dst from an offset, and stops short only at the end of the file.
func (w *whole) readUpTo(dst []byte, offset int64) (done int, err error) {
	first, _ := slices.BinarySearchFunc(w.extents, offset, func(e extent, offset int64) int { return cmp.Compare(e.end-1, offset) })
	for _, e := range w.extents[first:] {
		if done == len(dst) || err != nil {
			break
		}
		n := int(min(int64(len(dst)-done), e.end-offset))
		_, err = w.pack.ReadAt(dst[done:done+n], e.inPack+offset-e.start)
		done, offset = done+n, offset+int64(n)
	}
	return done, copyFailure(err)
}

func copyFailure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.ErrIO, "cannot keep a temporary copy of a file that can only be read whole: %w", err)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }
