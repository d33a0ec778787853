package storage

import (
	"context"
	"errors"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/inmemory"
	"github.com/ravelsql/ravel/storage/internal/references"
	"github.com/ravelsql/ravel/storage/internal/references/icechunk"
	"github.com/ravelsql/ravel/storage/internal/references/kerchunk"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/zarr"
)

func openKerchunkJSON(ctx context.Context, c *candidate) (format.Container, error) {
	store, err := kerchunk.OpenJSON(ctx, c.Sample, referencesIn(c.place.Store, c.given))
	if err != nil {
		return nil, err
	}
	return openMapped(ctx, store, kerchunk.Format, c.given)
}

func openKerchunkParquet(ctx context.Context, folder source.Store, given *settings.Settings) (format.Container, error) {
	store, err := kerchunk.OpenParquet(ctx, folder, referencesIn(folder, given))
	if err != nil {
		return nil, err
	}
	return openMapped(ctx, store, kerchunk.Format, given)
}

func openIcechunk(ctx context.Context, folder source.Store, given *settings.Settings) (format.Container, error) {
	repository, err := icechunk.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	id, err := repository.Resolve(ctx, given.Version)
	if err != nil {
		return nil, err
	}
	given.Snapshots.Store(id, true)
	if given.List != "" {
		columns, err := repository.List(ctx, given.List, id)
		return listing(columns), err
	}
	store, err := repository.Snapshot(ctx, id, referencesIn(folder, given))
	if err != nil {
		return nil, err
	}
	return openMapped(ctx, store, icechunk.Format, given)
}

// listing is the container of a repository's branches, tags or history.
type listing []grid.Slice

func (l listing) Group(context.Context, string) (*format.Group, error) { return inmemory.Group(l) }
func (listing) Format() string                                         { return icechunk.Format }
func (listing) Release()                                               {}

// checkVersion refuses the options that pick a version, for what has none.
func checkVersion(what recognised, name string, given *settings.Settings) error {
	if given.Version == (icechunk.Version{}) && given.List == "" || what.container != nil && what.container.Format() == icechunk.Format {
		return nil
	}
	return fault.New(fault.ErrQuery, "%s is not an Icechunk repository, so it takes none of the options branch, tag, snapshot and list", name)
}

// snapshotsOf returns those that a source of so many places has read until now.
func snapshotsOf(given *settings.Settings, places int) (ids []string) {
	for id := range given.Snapshots.Range {
		ids = append(ids, id.(string))
	}
	if ids != nil && places > len(ids) {
		ids = append(ids, "")
	}
	return ids
}

// AtSnapshot returns a source's settings with a snapshot in place of the version that they pick.
func AtSnapshot(given map[string]string, id string) map[string]string {
	pinned := map[string]string{"snapshot": id}
	for name, value := range given {
		if name = strings.ToLower(name); name != "branch" && name != "tag" && name != "snapshot" {
			pinned[name] = value
		}
	}
	return pinned
}

func referencesIn(store source.Store, given *settings.Settings) *references.Store {
	return references.NewStore(store.Name(), given.Resolver.References(store, given.Source), given.Cache)
}

// openMapped reads a store of references as Zarr. All its metadata is at hand, so a consolidated copy could only be stale.
func openMapped(ctx context.Context, store format.Mapped, name string, given *settings.Settings) (format.Container, error) {
	container, err := zarr.Open(ctx, store, zarr.Options{IgnoreConsolidated: true, Arrays: given.Arrays, Cache: given.Cache})
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrUnsupported, "%s is %s, but has no Zarr group or array at its root", store.Name(), name)
	}
	if err != nil {
		return nil, err
	}
	return renamed{container, name}, nil
}

// renamed is a container under the name of another format.
type renamed struct {
	format.Container
	name string
}

func (r renamed) Format() string { return r.name }
