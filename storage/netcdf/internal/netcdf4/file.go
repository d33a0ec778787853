// Package netcdf4 presents an HDF5 file as NetCDF's groups, dimensions and
// variables, as the NetCDF C library does.
package netcdf4

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// File is an open file. It is safe for concurrent use.
type File struct {
	source  source.File
	objects *hdf5.File
	headers *Headers

	mu   sync.Mutex // guards tree, and is never taken to read cells
	tree *tree      // what has been read since the last Release
}

// New returns the view of a file's objects. It reads nothing yet. Only a file of a set has headers.
func New(src source.File, objects *hdf5.File, headers *Headers) *File {
	return &File{source: src, objects: objects, headers: headers}
}

// Format names the format for users.
func (f *File) Format() string { return "NetCDF-4" }

// Release frees all that can be read again, and gives up the descriptor.
func (f *File) Release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tree = nil
	f.objects.EmptyCaches()
	f.source.Release()
}

// Group returns the group at a path of names, or nil if there is none.
func (f *File) Group(ctx context.Context, path []string) (*format.Group, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tree == nil {
		f.tree = newTree(f.source.Name(), f.objects.Root, f.headers)
	}
	f.tree.reader = f.objects.Reader(ctx)
	group, err := f.group(f.tree, path)
	if f.tree.reader = nil; err != nil {
		f.tree = nil // it may be half built
	}
	if !f.source.Remote() {
		f.objects.EmptyCaches() // cheap to fill again, and thousands of files may be open
	}
	return group, err
}

func (f *File) group(t *tree, path []string) (*format.Group, error) {
	trail, err := t.descend(path)
	if trail == nil {
		return nil, err
	}
	g := trail[len(trail)-1]
	if err := t.resolve(g); err != nil {
		return nil, err
	}
	result := &format.Group{Attrs: g.attrs, Warnings: slices.Clone(g.warnings)}
	for _, child := range g.children {
		if slices.Contains(trail, child.group) {
			result.Warnings = append(result.Warnings, "group "+child.name+" is left out, as it links back to a group that contains it")
		} else {
			result.Groups = append(result.Groups, child.name)
		}
	}
	names := newDimensionNames(g)
	for _, v := range g.variables {
		if !v.dimensionOnly {
			result.Arrays = append(result.Arrays, f.array(v, names))
		}
	}
	return result, nil
}
