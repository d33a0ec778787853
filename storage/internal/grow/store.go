// Package grow lengthens the arrays of a Zarr store, whoever wrote it. It reads the store as a
// query would, and applies in reverse the codecs and the CF decoding that it finds there.
package grow

import (
	"context"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/zarr"
)

// Store is a group of a Zarr store on disk.
type Store struct {
	// Dataset is the group as it is before it grows.
	Dataset *grid.Dataset

	folder  source.Store
	path    string
	group   *format.Group
	files   zarr.Files
	growing []*Array
}

// Open reads the arrays' own metadata, which a consolidated copy may lag behind.
// New chunks go to files. The caller releases the dataset.
func Open(ctx context.Context, folder, group string, files zarr.Files) (*Store, error) {
	s := &Store{folder: source.Local(folder), path: group, files: files}
	container, err := zarr.Open(ctx, s.folder, zarr.Options{IgnoreConsolidated: true})
	if err != nil {
		return nil, err
	}
	if s.group, err = container.Group(ctx, group); err != nil {
		return nil, err
	}
	if s.group.Bare {
		return nil, fault.New(fault.ErrUnsupported, "appending to a single array is not supported; name its group")
	}
	s.Dataset = assemble.FromGroup(s.group, chunks.Origin{Name: folder}, settings.Default().Decoding).Dataset()
	s.Dataset.Release = container.Release
	return s, nil
}

// Array returns one of the dataset's variables, other than an index.
func (s *Store) Array(v *grid.Variable) (*Array, error) {
	if v.Unsupported != nil {
		return nil, v.Unsupported
	}
	cells, ok := v.Cells.(*chunks.Array)
	at := slices.IndexFunc(s.group.Arrays, func(array *format.Array) bool { return array.Name == v.Name })
	if !ok || at < 0 || len(s.group.Arrays[at].Shape) != len(v.Dims) {
		return nil, fault.New(fault.ErrUnsupported, "appending to %s, an array of single characters, is not supported", v.Name)
	}
	return &Array{stored: s.group.Arrays[at], rule: cells.Rule()}, nil
}

// Lengthen makes an array ready for more positions along one of its dimensions.
func (s *Store) Lengthen(a *Array, dim, more int) (err error) {
	if a.writer, err = zarr.NewWriter(a.stored, s.files); err != nil {
		return fmt.Errorf("%s: %w", a.stored.Name, err)
	}
	a.dim, a.more, s.growing = dim, more, append(s.growing, a)
	return nil
}

// Mismatched returns an array that names a dimension but has another length along it, or "".
func (s *Store) Mismatched(dim *grid.Dim) string {
	for _, array := range s.group.Arrays {
		if d := slices.Index(array.Dims, dim.Name); d >= 0 && (array.Shape[d] != dim.Len || slices.Contains(array.Dims[d+1:], dim.Name)) {
			return array.Name
		}
	}
	return ""
}

// Finish completes the new files, and returns the documents that would make them a part of the store.
func (s *Store) Finish(ctx context.Context) ([]zarr.Document, error) {
	shapes := map[string][]int{}
	for _, a := range s.growing {
		if err := a.writer.Finish(ctx); err != nil {
			return nil, err
		}
		shapes[a.stored.Name] = slices.Clone(a.stored.Shape)
		shapes[a.stored.Name][a.dim] += a.more
	}
	return zarr.Resize(ctx, s.folder, s.path, shapes)
}
