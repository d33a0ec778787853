package cache

import (
	"cmp"
	"container/list"
	"context"
	"math"

	"github.com/ravelsql/ravel/internal/run/meter"
)

// Room bounds a space. A field that is 0 bounds nothing. Entries in use, and the latest, stay in any case.
type Room struct {
	Bytes   int64
	Entries int
}

// group is the part of a Space that does not depend on its types.
type group struct {
	owner  *Owner
	forget func(key any)

	// Under the cache's lock:
	room     Room
	held     int64
	recent   list.List
	fleeting bool // some entry may be
}

// Space is one owner's entries of one kind.
type Space[K comparable, V any] struct {
	group
	entries map[K]*Handle[V]
}

// NewSpace returns an empty space.
func NewSpace[K comparable, V any](owner *Owner, room Room) *Space[K, V] {
	room = Room{min(cmp.Or(room.Bytes, math.MaxInt64), owner.cache.capacity), cmp.Or(room.Entries, math.MaxInt)}
	s := &Space[K, V]{group: group{owner: owner, room: room}}
	s.forget = func(key any) { delete(s.entries, key.(K)) }
	return s
}

// SpaceOf returns an owner's one space of a type, so that the files of a set share its room.
func SpaceOf[K comparable, V any](owner *Owner, room Room) *Space[K, V] {
	s, _ := owner.only.LoadOrStore((*Space[K, V])(nil), NewSpace[K, V](owner, room))
	return s.(*Space[K, V])
}

// Acquire returns a key's entry, for the caller to release. If there is none, load fills it in and charges
// for it, with no lock held, while other callers wait on their clocks. A failure is not shared, since it
// may be that caller's cancellation: the next one tries.
func (s *Space[K, V]) Acquire(ctx context.Context, key K, clock *meter.Clock, load func(*Handle[V]) error) (*Handle[V], error) {
	for {
		h, isNew := s.claim(key)
		var err error
		if isNew {
			err = h.load(load)
		} else if err = clock.Await(ctx, h.ready, meter.WaitWorker); err != nil || !h.loaded {
			h.Release()
		}
		if err != nil {
			return nil, err
		}
		if h.loaded {
			return h, nil
		}
	}
}

func (s *Space[K, V]) claim(key K) (h *Handle[V], isNew bool) {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if h = s.entries[key]; h != nil {
		c.stats.Hits++
	} else {
		c.stats.Misses++
		h, isNew = &Handle[V]{ready: make(chan struct{})}, true
		h.group, h.key = &s.group, key
		h.inCache, h.inGroup = c.recent.PushBack(&h.entry), s.recent.PushBack(&h.entry)
		if s.entries == nil {
			s.entries, s.owner.groups[&s.group] = map[K]*Handle[V]{}, struct{}{}
		}
		s.entries[key] = h
	}
	h.users++
	c.stats.Handles++
	return h, isNew
}

// Get is Acquire for a value that needs no handle, because it can outlive its entry.
func (s *Space[K, V]) Get(ctx context.Context, key K, load func(*Handle[V]) error) (value V, err error) {
	if value, found := s.Peek(key); found {
		return value, nil
	}
	h, err := s.Acquire(ctx, key, nil, load)
	if err != nil {
		return value, err
	}
	defer h.Release()
	return h.Value, nil
}

// Peek is Get for a value that is there already.
func (s *Space[K, V]) Peek(key K) (value V, found bool) {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	h := s.entries[key]
	if h == nil || !h.isReady() {
		return value, false
	}
	c.stats.Hits++
	c.touch(&h.entry)
	return h.Value, true
}

// Has reports whether a key has a value, or one on its way.
func (s *Space[K, V]) Has(key K) bool {
	s.owner.cache.mu.Lock()
	defer s.owner.cache.mu.Unlock()
	return s.entries[key] != nil
}

// Put keeps a value of some size if there is memory for it, unless its key has one.
func (s *Space[K, V]) Put(key K, value V, size int64) {
	h, isNew := s.claim(key)
	if isNew {
		h.Value, h.loaded = value, true
		h.Keep(size)
		close(h.ready)
	}
	h.Release()
}

// Take removes the idle entry whose key ranks highest, and gives its value
// to the caller alone. A negative rank rules a key out. The ranking runs under the cache's lock.
func (s *Space[K, V]) Take(rank func(K) int64) (key K, value V, found bool) {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	best := int64(-1)
	for k, h := range s.entries {
		if r := rank(k); h.users == 0 && r > best {
			best, key, value = r, k, h.Value
		}
	}
	if best >= 0 {
		c.stats.Hits++
		c.remove(&s.entries[key].entry)
	}
	return key, value, best >= 0
}

// Recycle is Take for the entry that the next Put would push out, if there is one.
func (s *Space[K, V]) Recycle() (value V, found bool) {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.recent.Len() < s.room.Entries {
		return value, false
	}
	h := s.entries[s.recent.Front().Value.(*entry).key.(K)]
	if h.users > 0 {
		return value, false
	}
	c.remove(&h.entry)
	return h.Value, true
}

// Drop removes the idle entries whose keys match, but for the latest few. The test runs under the cache's lock.
func (s *Space[K, V]) Drop(matches func(K) bool, spare int) {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for place := s.recent.Back(); place != nil; {
		e := place.Value.(*entry)
		if place = place.Prev(); e.users > 0 || matches != nil && !matches(e.key.(K)) {
			continue
		}
		if spare--; spare < 0 {
			c.remove(e)
		}
	}
	if len(s.entries) == 0 { // a set has spaces for each of thousands of files
		s.entries = nil
		delete(s.owner.groups, &s.group)
	}
}

// Clear removes the entries that are not in use.
func (s *Space[K, V]) Clear() { s.Drop(nil, 0) }

// Grow adds to the room, unless that would pass a number of bytes.
func (s *Space[K, V]) Grow(n, most int64) bool {
	c := s.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	fits := s.room.Bytes+n <= most
	if fits {
		s.room.Bytes += n
	}
	return fits
}
