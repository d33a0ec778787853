package netcdf

import (
	"context"
	"strings"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// classicFile is a file in a classic format, which has one group.
type classicFile struct {
	file   source.File
	root   *format.Group
	format string
}

func (c *classicFile) Format() string { return c.format }
func (c *classicFile) Release()       { c.file.Release() }

func (c *classicFile) Group(_ context.Context, path string) (*format.Group, error) {
	if path = strings.Trim(path, "/"); path == "" {
		return c.root, nil
	}
	if bare := bareArray(c.root, path); bare != nil {
		return bare, nil
	}
	return nil, notFound(c.file, path)
}

// bareArray returns a group of the named array alone, or nil if there is none.
func bareArray(group *format.Group, name string) *format.Group {
	for _, array := range group.Arrays {
		if array.Name == name {
			return &format.Group{Arrays: []*format.Array{array}, Bare: true}
		}
	}
	return nil
}

func notFound(file source.File, path string) error {
	return fault.New(fault.ErrNotFound, "%s has no group or variable named %q", file.Name(), path)
}
