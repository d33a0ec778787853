package chunks

import (
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
)

const (
	// patience is how many times over a variable's chunks are decoded again before the cache grows to hold them.
	patience = 2
	// partBytes is about what reading a part of a seekable chunk decodes: a block of Blosc's.
	partBytes = 256 << 10
)

// rereads notices a variable whose chunks lie across the order of reading, as time series do
// beside maps. In a cache of the usual size, each would be decoded again for every map.
type rereads struct {
	room atomic.Int64 // that the cache has gained for the variable

	mu               sync.Mutex
	distinct, wasted int64
}

// note records a chunk's size if it is new, and otherwise the bytes that it cost to open again.
func (r *rereads) note(s *Session, first bool, size, cost int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if first {
		r.distinct += size + cache.EntryBytes
	} else if r.wasted += cost; r.wasted > patience*r.distinct && s.decoded.Grow(r.distinct-r.room.Load(), s.memory.Share(budget.Cache)) {
		r.room.Store(r.distinct)
		r.wasted = 0
	}
}
