// Package fileset joins many files into one dataset, along the dimension that varies between them.
package fileset

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// How many files are opened at once, which bounds the descriptors too.
const (
	localOpens  = 16
	remoteOpens = 32
)

// File is one open file or store.
type File struct {
	Origin  chunks.Origin
	Draft   *assemble.Draft
	Format  string
	Release func()
}

// member is a file with the coordinates that place it in the set.
type member struct {
	*File
	dims      []*grid.Dim
	variables map[string]*grid.Variable
	// values holds the axes and the scalar coordinates. Where they are the
	// same as the first file's, so is the pointer.
	values map[string]*vec.Vector
}

// Join opens the others of count files, and joins them all along a dimension, which
// it infers if that is "".
func Join(ctx context.Context, session grid.Session, first *File, count int, along string, open func(context.Context, int) (*File, error)) (*grid.Dataset, error) {
	members, err := openAll(ctx, session, first, count, open)
	if err != nil {
		return nil, err
	}
	s := &set{members: members, along: along, named: along != ""}
	draft, err := s.join()
	if err != nil {
		return nil, err
	}
	releases := make([]func(), count)
	for i, m := range members {
		releases[i] = m.Release
	}
	dataset := draft.Dataset()
	if dataset.Format = first.Format; count > 1 {
		dataset.Format = fmt.Sprintf("%s, %d files", first.Format, count)
	}
	dataset.Release = func() {
		for _, release := range releases {
			release()
		}
	}
	return dataset, nil
}

func openAll(ctx context.Context, session grid.Session, first *File, count int, open func(context.Context, int) (*File, error)) ([]*member, error) {
	members := make([]*member, count)
	var err error
	if members[0], err = newMember(ctx, session, first, nil); err != nil {
		return nil, err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	workers := min(localOpens, 2*runtime.GOMAXPROCS(0))
	if first.Origin.Remote {
		workers = remoteOpens
	}
	// A goroutine for each file would spend a tenth of its time growing its stack.
	var taken atomic.Int64
	for range min(workers, count-1) {
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			for i := int(taken.Add(1)); i < count && err == nil && groupCtx.Err() == nil; i = int(taken.Add(1)) {
				var file *File
				if file, err = open(groupCtx, i); err == nil {
					members[i], err = newMember(groupCtx, session, file, members[0])
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return members, ctx.Err()
}

// newMember reads a file's axes and scalar coordinates, and lets go of what the first file can stand for.
func newMember(ctx context.Context, session grid.Session, file *File, first *member) (*member, error) {
	defer file.Release()
	m := &member{File: file, variables: map[string]*grid.Variable{}, values: map[string]*vec.Vector{}}
	var placing []*grid.Variable
	for _, v := range file.Draft.Variables {
		m.variables[v.Name] = v
		for _, dim := range v.Dims {
			if !file.Draft.Alone[v.Name] && !slices.Contains(m.dims, dim) {
				m.dims = append(m.dims, dim)
			}
		}
		if v.Role == grid.Coordinate && v.Unsupported == nil && (len(v.Dims) == 0 || v.Dims[0].Column == v) {
			placing = append(placing, v)
		}
		if first != nil && first.variables[v.Name] != nil {
			v.Attrs = first.variables[v.Name].Attrs
		}
	}
	loaded, err := readAll(ctx, session, placing, file.Origin.Remote)
	if err != nil {
		return nil, err
	}
	for i, v := range placing {
		if m.values[v.Name] = loaded[i]; first != nil && equal(loaded[i], first.values[v.Name]) {
			m.values[v.Name] = first.values[v.Name]
		}
	}
	if first != nil {
		file.Draft.Attrs = nil
	}
	return m, nil
}

// readAll reads small variables: side by side if they are remote.
func readAll(ctx context.Context, session grid.Session, variables []*grid.Variable, remote bool) (values []*vec.Vector, err error) {
	values = make([]*vec.Vector, len(variables))
	if !remote {
		for i := 0; i < len(variables) && err == nil; i++ {
			values[i], err = session.ReadAll(ctx, variables[i])
		}
		return values, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, v := range variables {
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			values[i], err = session.ReadAll(ctx, v)
			return err
		})
	}
	return values, group.Wait()
}

func (m *member) dim(name string) *grid.Dim {
	for _, dim := range m.dims {
		if dim.Name == name {
			return dim
		}
	}
	return nil
}
