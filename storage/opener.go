package storage

import (
	"context"
	"io/fs"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	earthly "github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/fileset"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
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
	// FS is where it is, unless that is nil.
	FS       fs.FS
	Settings map[string]string
}

// Open opens a source as it is now, outside any statement.
//
// Deprecated: Use package ravel, whose Engine.Register follows a source as it changes.
func (o *Opener) Open(ctx context.Context, location string, fsys fs.FS, options map[string]string) (*grid.Dataset, error) {
	session := chunks.NewSession(budget.New(budget.Default()))
	defer session.Close()
	v, err := o.openVersion(ctx, session, Request{location, fsys, options}, source.WorkingFolder())
	if err != nil {
		return nil, err
	}
	return v.dataset, nil
}

// openVersion opens a source, from a working folder, for the caller to leave.
// It reads no chunk, but for the axes that put a set of files in order.
func (o *Opener) openVersion(ctx context.Context, session grid.Session, request Request, dir string) (v *version, err error) {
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
	places, group, err := o.resolve(ctx, request.Location, given.Source)
	if err != nil {
		return nil, err
	}
	watch := source.NewWatch(request.Location, places, func(ctx context.Context) ([]source.Location, error) {
		places, _, err := o.resolve(ctx, request.Location, given.Source)
		return places, err
	})
	dataset, err := openPlaces(ctx, session, places, group, given)
	if err != nil {
		return nil, err
	}
	earthly.AddProjected(dataset)
	dataset.Source, dataset.Remote = Redact(request.Location), places[0].Store.Remote()
	if request.FS == nil && !dataset.Remote {
		dataset.Paths = localPaths(places, dir)
	}
	v = &version{dataset: dataset, watch: watch, owner: owner}
	v.users.Store(1)
	return v, nil
}

// openPlaces makes one dataset of places, which is a grid or a table as the first of them is.
func openPlaces(ctx context.Context, session grid.Session, places []source.Location, group string, given *settings.Settings) (*grid.Dataset, error) {
	first, err := recognise(ctx, places[0], given)
	switch {
	case err != nil:
		return nil, err
	case first.container == nil && group == "":
		return openTable(ctx, first.format, places, given)
	}
	file, err := readGrid(ctx, first, places[0], group, given)
	if err != nil {
		return nil, err
	}
	return gridDataset(ctx, session, file, places, group, given)
}

// openTable opens files that must all be in the format of the first.
func openTable(ctx context.Context, kind *fileFormat, places []source.Location, given *settings.Settings) (*grid.Dataset, error) {
	files := filesOf(places)
	_, err := part.OpenAll(ctx, files, func(file source.File) (_ struct{}, err error) {
		if file != files[0] {
			err = requireFormat(ctx, file, kind, files[0])
		}
		return struct{}{}, err
	})
	if err != nil {
		return nil, err
	}
	keep := part.Keepable(files, given.Cache)
	set, err := kind.openTable(ctx, places, given)
	if err != nil {
		return nil, err
	}
	keep(ctx)
	dataset, err := tabular.FromSet(set)
	if err != nil {
		return nil, err
	}
	dataset.Release = func() {
		for _, file := range files {
			file.Release()
		}
	}
	return dataset, nil
}

func filesOf(places []source.Location) []source.File {
	files := make([]source.File, len(places))
	for i, place := range places {
		files[i] = place.File
	}
	return files
}

// openGrid opens one store or file of arrays.
func openGrid(ctx context.Context, place source.Location, group string, given *settings.Settings) (*fileset.File, error) {
	what, err := recognise(ctx, place, given)
	if err != nil {
		return nil, err
	}
	return readGrid(ctx, what, place, group, given)
}

func readGrid(ctx context.Context, what recognised, place source.Location, group string, given *settings.Settings) (*fileset.File, error) {
	container := what.container
	if container == nil {
		place.File.Release()
		return nil, fault.New(fault.ErrUnsupported, "%s is not a Zarr store, a NetCDF file or an HDF5 file", place.Name)
	}
	origin := chunks.Origin{Name: place.Name, Remote: place.Store.Remote(), Fetched: given.Fetched}
	draft, err := assemble.Read(ctx, container, group, origin, given.Decoding)
	release := func() {
		container.Release()
		place.File.Release()
	}
	if err != nil {
		release()
		return nil, err
	}
	return &fileset.File{Origin: origin, Draft: draft, Format: container.Format(), Release: release}, nil
}

// gridDataset makes the dataset of the first place, or of all of them if there are more.
func gridDataset(ctx context.Context, session grid.Session, first *fileset.File, places []source.Location, group string, given *settings.Settings) (*grid.Dataset, error) {
	if len(places) > 1 || given.ConcatDim != "" {
		return fileset.Join(ctx, session, first, len(places), given.ConcatDim, func(ctx context.Context, i int) (*fileset.File, error) {
			return openGrid(ctx, places[i], group, given)
		})
	}
	first.Draft.AddFilename([]string{first.Origin.Name}, nil, nil)
	dataset := first.Draft.Dataset()
	dataset.Format, dataset.Release = first.Format, first.Release
	return dataset, nil
}
