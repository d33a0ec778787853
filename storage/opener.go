package storage

import (
	"context"
	"io/fs"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Opener opens sources, and owns the descriptors and connections that they share.
// It is safe for concurrent use.
type Opener struct {
	resolver *source.Resolver
	cache    *cache.Cache
	*recent  // by a pointer, so that an Opener stays comparable
}

// recent is the sources that statements have named in quotes.
type recent struct {
	mu     sync.Mutex
	quoted []*live // the least recently used first
	closed bool
}

// NewOpener is [NewOpenerIn] with a cache of its own, under the default memory limit.
//
// Deprecated: Use package ravel, whose Engine.Register opens sources.
func NewOpener(tempDir string) *Opener {
	return NewOpenerIn(cache.New(budget.New(budget.Default())), tempDir)
}

// NewOpenerIn returns an Opener whose sources keep what they read in a cache. It does no I/O.
// Its temporary files go in a folder, or if that is "", in the system's.
func NewOpenerIn(shared *cache.Cache, tempDir string) *Opener {
	return &Opener{recent: new(recent), resolver: source.NewResolver(source.Config{TempDir: tempDir}), cache: shared}
}

// Close gives up all descriptors, connections and temporary files.
func (o *Opener) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range o.quoted {
		l.Close()
	}
	o.quoted, o.closed = nil, true
	o.resolver.Close()
}

// Request names a source.
type Request struct {
	// Location is a path, a glob or a URL. LOCATION#a/b picks a group or an array.
	Location string
	// More are further locations, whose files make one set with those of the first.
	More []string
	// FS is where it is, unless that is nil.
	FS       fs.FS
	Settings map[string]string
}

// Open opens a source as it is now, outside any statement.
//
// Deprecated: Use package ravel, whose Engine.Register follows a source as it changes.
func (o *Opener) Open(ctx context.Context, location string, fsys fs.FS, options map[string]string) (*grid.Dataset, error) {
	v, err := o.openVersion(ctx, Request{Location: location, FS: fsys, Settings: options}, source.WorkingFolder())
	if err != nil {
		return nil, err
	}
	if v.dataset.Set == nil {
		return v.dataset, nil
	}
	session := chunks.NewSession(budget.New(budget.Default()))
	defer session.Close()
	return v.dataset.Set.Open(ctx, session, grid.Need{Shapes: true})
}

// openVersion opens a source, from a working folder, for the caller to leave.
// It reads no chunk, and of a set of files, only their names.
func (o *Opener) openVersion(ctx context.Context, request Request, dir string) (v *version, err error) {
	owner := o.cache.NewOwner()
	defer func() {
		if err != nil {
			owner.Close()
		}
	}()
	defer fault.Contain(&err)
	given, err := settings.Parse(request.Settings)
	if err != nil {
		return nil, err
	}
	given.Source.FS, given.Source.Dir, given.Cache, given.Fetched = request.FS, dir, owner, chunks.NewFetched(owner)
	given.Resolver = o.resolver
	places, group, err := o.resolveAll(ctx, request, given.Source)
	if err != nil {
		return nil, err
	}
	watch := source.NewWatch(request.Location, places, func(ctx context.Context) ([]source.Location, error) {
		places, _, err := o.resolveAll(ctx, request, given.Source)
		return places, err
	})
	dataset, err := openPlaces(ctx, places, group, given)
	if err != nil {
		return nil, err
	}
	dataset.Snapshots = func() []string { return snapshotsOf(given, len(places)) }
	dataset.Source, dataset.Remote = Redact(request.Location), places[0].Store.Remote() || given.Source.AllowsRemote()
	if request.FS == nil && !places[0].Store.Remote() {
		dataset.Paths = localPaths(places, dir)
	}
	v = &version{dataset: dataset, watch: watch, owner: owner}
	v.users.Store(1)
	return v, nil
}
