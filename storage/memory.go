package storage

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/inmemory"
	"github.com/ravelsql/ravel/storage/internal/settings"
)

// FromMemory returns a dataset of a program's variables, which it does not copy. Their attributes
// are decoded as a file's would be. The name is for errors, and prepare, unless nil, completes each version.
func FromMemory(name string, variables []grid.Slice, attrs types.Attrs, prepare func(*grid.Dataset) error) (*grid.Dataset, error) {
	group, err := inmemory.Group(variables)
	if err != nil {
		return nil, err
	}
	group.Attrs = attrs
	m := &inProgram{name: "memory", group: group, prepare: prepare}
	if m.supplied = slices.ContainsFunc(group.Arrays, func(array *format.Array) bool { return array.Supplied }); m.supplied {
		m.name = name
	}
	return m.dataset()
}

// inProgram is a program's variables. If functions supply any, it is a grid.Live that has
// a new version for each statement, since nothing tells when their cells change.
type inProgram struct {
	name     string
	group    *format.Group
	prepare  func(*grid.Dataset) error
	supplied bool
}

func (m *inProgram) dataset() (*grid.Dataset, error) {
	dataset := assemble.FromGroup(m.group, chunks.Origin{Name: m.name}, settings.Default().Decoding).Dataset()
	dataset.Source, dataset.Format = m.name, "Go slices"
	if m.supplied {
		dataset.Format, dataset.Remote, dataset.Live = "lazy variables", true, m
	}
	places.AddProjected(dataset)
	if m.prepare == nil {
		return dataset, nil
	}
	return dataset, m.prepare(dataset)
}

// Use implements grid.Live.
func (m *inProgram) Use(context.Context) (grid.Use, error) {
	dataset, err := m.dataset()
	return unwatched{dataset}, err
}

// Close implements grid.Live.
func (*inProgram) Close() {}

// unwatched is a grid.Use that cannot tell whether its source has changed.
type unwatched struct{ dataset *grid.Dataset }

func (u unwatched) Dataset() *grid.Dataset                   { return u.dataset }
func (unwatched) Confirm(context.Context) error              { return nil }
func (unwatched) End(_ context.Context, failure error) error { return failure }
