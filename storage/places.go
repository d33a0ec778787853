package storage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	earthly "github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/fileset"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
	"github.com/ravelsql/ravel/storage/netcdf"
)

// archive is the error of a zip that holds files, rather than a store.
type archive struct{ members []source.Location }

func (archive) Error() string {
	return "is a zip of files, which a pattern takes for one only if its name ends in .zip"
}

// openPlaces opens one store or file. More make a set, which opens them when they are needed.
func openPlaces(ctx context.Context, places []source.Location, group string, given *settings.Settings) (*grid.Dataset, error) {
	var files []source.Location
	for _, place := range places {
		var err error
		var zipped archive
		switch name := strings.ToLower(place.Name); {
		case len(places) == 1 && given.ConcatDim == "" && place.Fields == nil && !place.InPartition():
			var file *fileset.File
			if file, err = openPlace(ctx, place, group, given); err == nil {
				return datasetOf(ctx, file, place)
			}
			if !errors.As(err, &zipped) {
				return nil, err
			}
		case strings.HasSuffix(name, ".zip") && !strings.HasSuffix(name, ".zarr.zip"):
			_, err = recognise(ctx, place, given) // any other fault is for the query that needs it
			place.File.Release()
		}
		if errors.As(err, &zipped) {
			files = append(files, zipped.members...)
		} else {
			files = append(files, place)
		}
	}
	sharing := *given
	sharing.Headers = netcdf.NewHeaders(given.Cache)
	open := func(ctx context.Context, session grid.Session, place source.Location) (*fileset.File, error) {
		if chunks.OffIn(session).Has(shortcut.SharedHeaders) {
			return openPlace(ctx, place, group, given)
		}
		return openPlace(ctx, place, group, &sharing)
	}
	return fileset.New(fileset.Source{Places: files, ConcatDim: given.ConcatDim, Open: open}), ctx.Err()
}

// openPlace recognises a store or a file and, unless it is a plain table, reads its metadata.
func openPlace(ctx context.Context, place source.Location, group string, given *settings.Settings) (*fileset.File, error) {
	what, err := recognise(ctx, place, given)
	if err != nil {
		return nil, err
	}
	switch err := checkVersion(what, place.Name, given); {
	case err != nil:
		if place.File.Release(); what.container != nil {
			what.container.Release()
		}
		return nil, err
	case what.container == nil && group != "":
		place.File.Release()
		return nil, fault.New(fault.ErrUnsupported, "%s is not a Zarr store, a NetCDF file or an HDF5 file", place.Name)
	case what.container == nil:
		open := func(ctx context.Context, places []source.Location) (*part.Set, error) {
			return openTable(ctx, what.format, places, given)
		}
		return &fileset.File{OpenTable: open, Guessed: what.format.textual, Release: place.File.Release}, nil
	}
	file := &fileset.File{Format: what.container.Format(), Release: func() {
		what.container.Release()
		place.File.Release()
	}}
	origin := chunks.Origin{Name: place.Name, Remote: place.Store.Remote() || given.Source.AllowsRemote(), Fetched: given.Fetched}
	if file.Draft, err = assemble.Read(ctx, what.container, group, origin, given.Decoding); err != nil {
		file.Release()
		return nil, err
	}
	if sibling, ok := what.container.(format.Sibling); ok && group == "" {
		file.Sibling = sibling
		file.Redraft = func(root *format.Group) *assemble.Draft { return assemble.FromGroup(root, origin, given.Decoding) }
	}
	return file, nil
}

// datasetOf returns the dataset of a file that is in no set.
func datasetOf(ctx context.Context, file *fileset.File, place source.Location) (dataset *grid.Dataset, err error) {
	if file.OpenTable == nil {
		file.Draft.AddFilename(place.Name)
		dataset = file.Draft.Dataset()
		earthly.AddProjected(dataset)
		dataset.Format, dataset.Release = file.Format, file.Release
		return dataset, nil
	}
	rows, err := file.OpenTable(ctx, []source.Location{place})
	if err == nil {
		dataset, err = tabular.FromSet(rows)
	}
	if err != nil {
		return nil, err
	}
	dataset.Release = file.Release
	return dataset, nil
}

// openTable opens files that must all be in one format.
func openTable(ctx context.Context, kind *fileFormat, places []source.Location, given *settings.Settings) (*part.Set, error) {
	places, files := slices.Clone(places), filesOf(places)
	placeOf := make(map[source.File]source.Location, len(files))
	for i, file := range files {
		placeOf[file] = places[i]
	}
	files, err := part.OpenAll(ctx, files, func(file source.File) (source.File, error) { return requireFormat(ctx, placeOf[file], kind, places[0]) })
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		places[i].File = file
	}
	keep := part.Keepable(files, given.Cache)
	set, err := kind.openTable(ctx, places, given)
	if err != nil {
		return nil, err
	}
	keep(ctx)
	return set, nil
}

func filesOf(places []source.Location) []source.File {
	files := make([]source.File, len(places))
	for i, place := range places {
		files[i] = place.File
	}
	return files
}
