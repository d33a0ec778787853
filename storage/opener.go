package storage

import (
	"context"
	"errors"
	"io/fs"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/fileset"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular"
)

// Opener opens sources, and owns the descriptors and connections that they share.
// It is safe for concurrent use.
type Opener struct {
	resolver *source.Resolver
}

// NewOpener returns an Opener. It does no I/O. Its temporary files go in a folder, or if that is "", in the system's.
func NewOpener(tempDir string) *Opener {
	return &Opener{source.NewResolver(source.Config{TempDir: tempDir})}
}

// Close gives up all descriptors, connections and temporary files.
func (o *Opener) Close() { o.resolver.Close() }

// Open opens a path, a glob or a URL, in fsys unless that is nil. LOCATION#a/b picks a
// group or an array. It reads no chunk, but for the axes that put a set of files in order.
func (o *Opener) Open(ctx context.Context, location string, fsys fs.FS, options map[string]string) (_ *grid.Dataset, err error) {
	defer fault.Contain(&err)
	given, err := settings.Parse(options)
	if err != nil {
		return nil, err
	}
	given.Source.FS = fsys
	places, group, err := o.resolve(ctx, location, given.Source)
	if err != nil {
		return nil, err
	}
	first, err := openGrid(ctx, places[0], group, given)
	var dataset *grid.Dataset
	switch {
	case errors.Is(err, errNotAGrid) && group == "":
		dataset, err = openTable(ctx, places, given)
	case err == nil:
		dataset, err = gridDataset(ctx, first, places, group, given)
	}
	if err != nil {
		return nil, err
	}
	dataset.Source, dataset.Remote = Redact(location), places[0].Store.Remote()
	if fsys == nil && !dataset.Remote {
		dataset.Paths = localPaths(places)
	}
	return dataset, nil
}

// openTable opens files that are neither Zarr nor NetCDF, which is where plain tables belong.
func openTable(ctx context.Context, places []source.Location, given *settings.Settings) (*grid.Dataset, error) {
	files := make([]source.File, len(places))
	for i, place := range places {
		files[i] = place.File
	}
	return tabular.Open(ctx, files, &given.Table)
}

// openGrid opens one Zarr store or NetCDF file.
func openGrid(ctx context.Context, place source.Location, group string, given *settings.Settings) (*fileset.File, error) {
	container, err := openContainer(ctx, place, given)
	if err != nil {
		return nil, err
	}
	origin := chunks.Origin{Name: place.Name, Remote: place.Store.Remote()}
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
func gridDataset(ctx context.Context, first *fileset.File, places []source.Location, group string, given *settings.Settings) (*grid.Dataset, error) {
	if len(places) > 1 || given.ConcatDim != "" {
		return fileset.Join(ctx, first, len(places), given.ConcatDim, func(ctx context.Context, i int) (*fileset.File, error) {
			return openGrid(ctx, places[i], group, given)
		})
	}
	first.Draft.AddFilename([]string{first.Origin.Name}, nil, nil)
	dataset := first.Draft.Dataset()
	dataset.Format, dataset.Release = first.Format, first.Release
	return dataset, nil
}
