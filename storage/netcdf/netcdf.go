// Package netcdf opens NetCDF files: the classic formats, and NetCDF-4 or plain
// HDF5. It finds their variables and where their bytes are, and knows nothing of CF.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package netcdf

import (
	"context"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/classic"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
	"github.com/ravelsql/ravel/storage/netcdf/internal/netcdf4"
)

// Metadata is read in blocks of these sizes. The first often holds all of it.
const (
	localBlock  = 16 << 10
	remoteBlock = 256 << 10
)

// Open recognises a file by its content and opens it. A file that is neither
// classic NetCDF nor HDF5 is a fault.ErrUnsupported. Releasing the container
// also frees its cached metadata.
func Open(ctx context.Context, file source.File) (format.Container, error) {
	if file.Remote() {
		return open(ctx, file, hdf5.Options{BlockSize: remoteBlock})
	}
	return open(ctx, file, hdf5.Options{BlockSize: localBlock})
}

func open(ctx context.Context, file source.File, options hdf5.Options) (format.Container, error) {
	groups, err := recognise(ctx, file, options)
	if err != nil {
		file.Release()
		return nil, err
	}
	return &container{groups, file.Name()}, nil
}

func recognise(ctx context.Context, file source.File, options hdf5.Options) (hierarchy, error) {
	head, size, err := file.ReadHead(ctx, options.BlockSize)
	if err != nil {
		return nil, err
	}
	if classic.Recognises(head) {
		return classic.Open(ctx, file, head, size)
	}
	objects, err := hdf5.Open(ctx, file, head, size, options)
	if err != nil {
		return nil, err
	}
	if objects == nil {
		return nil, fault.New(fault.ErrUnsupported, "%s is neither a NetCDF nor an HDF5 file", file.Name())
	}
	return netcdf4.New(file, objects), nil
}

// hierarchy is a file in either format.
type hierarchy interface {
	// Group returns the group at a path of names, or nil if there is none.
	Group(ctx context.Context, path []string) (*format.Group, error)
	Format() string
	Release()
}

type container struct {
	hierarchy
	name string
}

func (c *container) Group(ctx context.Context, path string) (*format.Group, error) {
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	if len(names) > limits.GroupDepth {
		return nil, fault.New(fault.ErrLimit, "%s: groups are nested more than %d deep", c.name, limits.GroupDepth)
	}
	group, err := c.hierarchy.Group(ctx, names)
	if group != nil || err != nil {
		return group, err
	}
	last := len(names) - 1 // the root always exists
	if group, err = c.hierarchy.Group(ctx, names[:last]); err != nil {
		return nil, err
	}
	for i := 0; group != nil && i < len(group.Arrays); i++ {
		if array := group.Arrays[i]; array.Name == names[last] {
			return &format.Group{Arrays: []*format.Array{array}, Bare: true}, nil
		}
	}
	return nil, fault.New(fault.ErrNotFound, "%s has no group or variable named %q", c.name, path)
}
