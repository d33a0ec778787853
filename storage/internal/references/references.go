// Package references is what Kerchunk and Icechunk have in common: a store for the Zarr reader whose
// metadata is in memory, and whose chunks are found in tables that are read as they are needed.
package references

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

const (
	tableBytes = 128 << 20 // the room for one source's tables
	tableLoads = 8         // that are read at once, which bounds the memory that cannot be shed
	keptFiles  = 4096
)

// Store is a format.Mapped, but for the Find that each format adds.
type Store struct {
	// Cache is where the source's tables are kept.
	Cache *cache.Owner

	name       string
	references *source.References
	files      *cache.Space[source.Target, source.File]
	documents  map[string]format.Chunk
	folders    map[string]map[string]bool // the folders in each
}

// NewStore returns a store with no metadata yet.
func NewStore(name string, references *source.References, kept *cache.Owner) *Store {
	return &Store{
		Cache: kept, name: name, references: references, documents: map[string]format.Chunk{}, folders: map[string]map[string]bool{},
		files: cache.NewSpace[source.Target, source.File](kept, cache.Room{Entries: keptFiles}),
	}
}

// Add puts a document of metadata at a key, while the store is being opened.
func (s *Store) Add(key string, content format.Chunk) error {
	if strings.Count(key, "/") > limits.GroupDepth {
		return fault.New(fault.ErrLimit, "groups are nested more than %d deep in %s", limits.GroupDepth, s.name)
	}
	s.documents[key] = content
	names := strings.Split(key, "/")
	for depth, name := range names[:len(names)-1] {
		parent := strings.Join(names[:depth], "/")
		if s.folders[parent] == nil {
			s.folders[parent] = map[string]bool{}
		}
		s.folders[parent][name] = true
	}
	return nil
}

// Range returns the chunk that is some bytes of a file, or with a length of format.WholeFile all of it.
// Chunks of one file share its value, so that their requests can merge.
func (s *Store) Range(ctx context.Context, target source.Target, offset, length int64) (format.Chunk, error) {
	if offset < 0 || length < format.WholeFile || offset > math.MaxInt64-max(length, 0) || target.Location == "" {
		return format.Chunk{}, fault.New(fault.ErrCorrupt, "%s has an invalid reference, to %d bytes at offset %d of %q", s.name, length, offset, source.Redact(target.Location))
	}
	file, err := s.files.Get(ctx, target, func(h *cache.Handle[source.File]) error {
		h.Value = s.references.File(target)
		h.OnDrop(h.Value.Release)
		h.Keep(int64(cache.EntryBytes + len(target.Location)))
		// The source's version does not vouch for it. A remote one remembers its own, with which its cached chunks agree.
		if !h.Value.Remote() {
			h.Fleeting()
		}
		return nil
	})
	return format.Chunk{File: file, Offset: offset, Length: length}, err
}

// File implements source.Store, for metadata.
func (s *Store) File(key string) source.File {
	content, found := s.documents[key]
	content.Absent = !found
	return content.AsFile(s.name + "/" + key)
}

// List implements source.Store. It gives only the folders, which are groups and arrays.
func (s *Store) List(_ context.Context, folder string) (entries []source.Entry, _ error) {
	for _, name := range slices.Sorted(maps.Keys(s.folders[folder])) {
		entries = append(entries, source.Entry{Name: name, Folder: true})
	}
	return entries, nil
}

// Name implements source.Store.
func (s *Store) Name() string { return s.name }

// Remote implements source.Store, whose metadata has been fetched already.
func (s *Store) Remote() bool { return false }

// Tables keeps a source's tables of references in the cache.
type Tables[K comparable, T any] struct {
	space   *cache.Space[K, T]
	loading chan struct{}
}

// NewTables returns a store's tables, of which none has been read.
func NewTables[K comparable, T any](s *Store) *Tables[K, T] {
	return &Tables[K, T]{cache.NewSpace[K, T](s.Cache, cache.Room{Bytes: tableBytes}), make(chan struct{}, tableLoads)}
}

// Get returns a table, for a brief use. If it is not in the cache, load reads it and charges for it.
func (t *Tables[K, T]) Get(ctx context.Context, key K, load func(*cache.Handle[T]) error) (T, error) {
	return t.space.Get(ctx, key, func(h *cache.Handle[T]) error {
		select {
		case t.loading <- struct{}{}:
			defer func() { <-t.loading }()
			return load(h)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}
