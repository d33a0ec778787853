package source

import (
	"cmp"
	"container/list"
	"io"
	"sync"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// defaultOpenFiles leaves most of the 256 descriptors that macOS grants to the host program.
const defaultOpenFiles = 64

// descriptor is an open file.
type descriptor interface {
	io.ReaderAt
	io.Closer
}

// identity tells a file from another that took its place, and from itself before it was written to.
type identity struct {
	inode  uint64
	size   int64
	digest uint32 // of what a server says of its version, or of content that has no date
	// In nanoseconds since 1970, or 0: the date of its content, and that of its last change, which no program can set.
	modified, altered int64
}

func (id identity) undated() bool      { return id.modified == 0 && id.altered == 0 && id != absent }
func (id identity) written() time.Time { return time.Unix(0, cmp.Or(id.altered, id.modified)) }

// pool keeps the most recently used descriptors open. One that is in use is
// never closed, so the pool exceeds its capacity by at most the reads in progress.
type pool struct {
	mu       sync.Mutex
	capacity int
	recent   list.List // of *slot, the most recently used first
}

// slot is a file's place in a pool, guarded by the pool's lock.
type slot struct {
	descriptor descriptor // nil while closed
	element    *list.Element
	users      int
	released   bool // close when the last user is done
	seen       bool
	identity   identity // as first seen; constant from then on
}

// borrow returns the slot's descriptor, to be given back, or nil if it has none.
func (p *pool) borrow(s *slot) descriptor {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.descriptor != nil {
		s.users++
		p.recent.MoveToFront(s.element)
	}
	return s.descriptor
}

// recognise reports whether a file is the one that the slot has always held.
func (p *pool) recognise(s *slot, id identity) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !s.seen {
		s.seen, s.identity = true, id
	}
	return s.identity == id
}

func (p *pool) hasSeen(s *slot) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return s.seen
}

// adopt puts a new descriptor in a slot, unless another goroutine was first,
// and borrows whichever is there.
func (p *pool) adopt(s *slot, d descriptor) descriptor {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.descriptor == nil {
		s.descriptor, s.element = d, p.recent.PushFront(s)
	} else {
		discard(d)
	}
	s.users++
	return s.descriptor
}

func (p *pool) giveBack(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users--; s.released {
		p.closeIfIdle(s)
	}
	p.trim()
}

func (p *pool) release(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.descriptor != nil {
		s.released = true
		p.closeIfIdle(s)
	}
}

// drain closes every descriptor, now or when its read ends, and keeps none in future.
func (p *pool) drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.capacity = 0
	p.trim()
}

func (p *pool) trim() {
	for e := p.recent.Back(); e != nil && p.recent.Len() > p.capacity; {
		s := e.Value.(*slot)
		e = e.Prev()
		p.closeIfIdle(s)
	}
}

func (p *pool) closeIfIdle(s *slot) {
	if s.users == 0 {
		discard(s.descriptor)
		p.recent.Remove(s.element)
		s.descriptor, s.element, s.released = nil, nil, false
	}
}

// discard closes something that was only read, where a failure loses nothing.
func discard(c io.Closer) {
	defer fault.Contain(new(error)) // a program's own file may panic
	_ = c.Close()
}
