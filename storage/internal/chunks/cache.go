package chunks

import (
	"bytes"
	"context"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	// decodedBytes is the room for a statement's decoded chunks, until rereads finds it too small.
	decodedBytes = 48 << 20
	// FetchedBytes is the room for one remote source's bytes. A statement may use half, so that no scan empties it.
	FetchedBytes = 256 << 20
)

// cacheKey is a chunk of an *Array, or a block of a *Blocks.
type cacheKey struct {
	owner  any
	number int
}

// decoded is a whole chunk or block that a statement's readers share.
type decoded struct {
	absent   bool
	cellSize int
	cells    []byte
	strings  []string
	block    vec.Vector
}

type entry = cache.Handle[decoded]

func (d *decoded) Cells(first, n int, _ []byte) ([]byte, error) {
	return d.cells[first*d.cellSize:][:n*d.cellSize], nil
}

func (d *decoded) Strings(first, n int) ([]string, error) { return d.strings[first:][:n], nil }

// share returns a decoded chunk for the caller to release, which one reader loads while the others wait.
func (r *reader) share(ctx context.Context, key cacheKey, load func(*entry) error) (*entry, error) {
	return r.session.decoded.Acquire(ctx, key, r.clock, func(e *entry) error {
		if r.access == grid.Split { // the scan has passed the others, but a slow worker may yet come to the latest
			r.session.decoded.Drop(func(other cacheKey) bool { return other.owner == key.owner }, 1)
		}
		return load(e)
	})
}

// Fetched holds the stored bytes of a remote source's chunks, for the statements to come.
type Fetched = cache.Space[chunkID, format.Chunk]

// NewFetched returns the space for one version of a source.
func NewFetched(owner *cache.Owner) *Fetched {
	return cache.NewSpace[chunkID, format.Chunk](owner, cache.Room{Bytes: FetchedBytes})
}

// mayKeep counts a chunk against what the session may keep, and reports whether it is within that.
func (f *fetcher) mayKeep(chunk format.Chunk) bool {
	return f.keepable.Add(-max(int64(cap(chunk.Inline)), leastEstimate)) >= 0
}

// keepRange keeps a chunk that has come with others, without their bytes.
func (f *fetcher) keepRange(ft *fetch, alone bool) {
	if chunk, kept := ft.chunk, ft.id.array.origin.Fetched; kept != nil && f.mayKeep(chunk) {
		if !alone {
			chunk.Inline = bytes.Clone(chunk.Inline)
		}
		kept.Put(ft.id, chunk, int64(cap(chunk.Inline)))
	}
}
