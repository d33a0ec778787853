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
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/classic"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
	"github.com/ravelsql/ravel/storage/netcdf/internal/netcdf4"
)

// Open recognises a file by its content and opens it. A file that is neither
// classic NetCDF nor HDF5 is a fault.ErrUnsupported.
func Open(ctx context.Context, file source.File) (format.Container, error) {
	sample, err := format.NewSample(ctx, file)
	if err != nil {
		return nil, err
	}
	return OpenSample(ctx, sample, cache.Private(), nil)
}

// Headers is what the files of a set have in common, and so is decoded once.
type Headers = netcdf4.Headers

// NewHeaders returns an empty Headers.
func NewHeaders(kept *cache.Owner) *Headers { return netcdf4.NewHeaders(kept) }

// OpenSample is Open for a file whose start has been read, and whose metadata goes in an engine's cache. The headers may be nil.
func OpenSample(ctx context.Context, sample *format.Sample, kept *cache.Owner, headers *Headers) (format.Container, error) {
	return open(ctx, sample, hdf5.Options{BlockSize: format.HeadBytes(sample.File), Cache: kept}, headers)
}

// IsClassic recognises the classic formats.
func IsClassic(sample *format.Sample) bool { return classic.Recognises(sample.Head) }

// IsHDF5 recognises HDF5, and so NetCDF-4, wherever in the file it starts.
func IsHDF5(ctx context.Context, sample *format.Sample) (bool, error) {
	base, err := hdf5.Find(ctx, sample.File, sample.Head, sample.Size)
	return base >= 0, err
}

func open(ctx context.Context, sample *format.Sample, options hdf5.Options, headers *Headers) (format.Container, error) {
	groups, err := recognise(ctx, sample, options, headers)
	if err != nil {
		sample.File.Release()
		return nil, err
	}
	return &container{groups, sample.File.Name()}, nil
}

func recognise(ctx context.Context, sample *format.Sample, options hdf5.Options, headers *Headers) (hierarchy, error) {
	file := sample.File
	if IsClassic(sample) {
		return classic.Open(ctx, file, sample.Head, sample.Size)
	}
	objects, err := hdf5.Open(ctx, file, sample.Head, sample.Size, options)
	if err != nil {
		return nil, err
	}
	if objects == nil {
		return nil, fault.New(fault.ErrUnsupported, "%s is neither a NetCDF nor an HDF5 file", file.Name())
	}
	return netcdf4.New(file, objects, headers), nil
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
