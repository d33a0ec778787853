package cache

// Handle is an entry that is in use, and so stays. Its value does not change once it is loaded.
type Handle[V any] struct {
	Value V

	entry
	ready  chan struct{}
	loaded bool
}

// load runs a loader, and releases the entry unless that succeeds.
func (h *Handle[V]) load(load func(*Handle[V]) error) error {
	defer func() { // even after a panic, so that nobody waits for ever
		if !h.loaded {
			h.Forget()
			h.Release()
		}
		close(h.ready)
	}()
	err := load(h)
	h.loaded = err == nil
	return err
}

// Charge reserves n more bytes for an entry that is being loaded, or fails in a name.
func (h *Handle[V]) Charge(n int64, who string) error {
	c := h.group.owner.cache
	if h.size == 0 {
		n += EntryBytes
	}
	c.mu.Lock()
	c.trim(h.group, n, nil)
	c.mu.Unlock()
	if err := h.group.owner.account.Reserve(n, who); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resize(&h.entry, n)
	return nil
}

// Keep is Charge for a value that only saves time. If there is no memory for it, those who
// wait for it still get it, but it is not kept.
func (h *Handle[V]) Keep(n int64) {
	if h.Charge(n, "") != nil {
		h.Forget()
	}
}

// Forget keeps an entry only for those who have it, or wait for it.
func (h *Handle[V]) Forget() {
	c := h.group.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(&h.entry)
}

// Fleeting has an entry dropped at its owner's next Refresh. It is for what the source's version does not vouch for.
func (h *Handle[V]) Fleeting() {
	c := h.group.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	h.fleeting, h.group.fleeting = true, true
}

// OnDrop sets what frees a value that is being loaded. It runs under the cache's lock.
func (h *Handle[V]) OnDrop(free func()) { h.free = free }

// Size returns the bytes that the entry is charged.
func (h *Handle[V]) Size() int64 { return h.size }

// Release ends a use of the entry.
func (h *Handle[V]) Release() {
	c := h.group.owner.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Handles--
	if h.users--; h.inCache == nil || h.group.owner.closed {
		c.remove(&h.entry)
		return
	}
	c.touch(&h.entry)
	c.trim(h.group, 0, &h.entry) // or a large value could never be shared
}

func (h *Handle[V]) isReady() bool {
	select {
	case <-h.ready:
		return true
	default:
		return false
	}
}
