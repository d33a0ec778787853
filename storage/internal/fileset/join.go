package fileset

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// joiner makes the variables of an arranged set.
type joiner struct {
	*set
	dim   *grid.Dim  // the joining one, or nil
	files grid.Edges // cuts it into slabs
	dims  map[string]*grid.Dim
	edges map[string]grid.Edges // along dim, by the slabs' chunk lengths
}

func (s *set) join() (*assemble.Draft, error) {
	if err := s.chooseDimension(); err != nil {
		return nil, err
	}
	j := &joiner{set: s, dims: map[string]*grid.Dim{}, edges: map[string]grid.Edges{}}
	if s.along != "" {
		if err := j.lay(); err != nil {
			return nil, err
		}
	}
	first := s.members[0].Draft
	draft := &assemble.Draft{Attrs: first.Attrs, Groups: first.Groups, Alone: map[string]bool{}}
	made := map[string]bool{}
	for _, m := range s.members {
		maps.Copy(draft.Alone, m.Draft.Alone)
		for _, v := range m.Draft.Variables {
			if !made[v.Name] {
				made[v.Name] = true
				draft.Variables = append(draft.Variables, j.variable(v, m))
			}
		}
	}
	j.addFilename(draft)
	draft.Warnings = append(first.Warnings, s.warnings...)
	return draft, nil
}

// lay puts the slabs end to end.
func (j *joiner) lay() error {
	if err := j.arrange(); err != nil || len(j.slabs) == 0 {
		return err
	}
	for _, slab := range j.slabs {
		if slab.length > math.MaxInt-j.files.Len {
			return fault.New(fault.ErrLimit, "the files together have more than %d positions along %s", math.MaxInt, j.along)
		}
		j.files.Starts = append(j.files.Starts, j.files.Len)
		j.files.Len += slab.length
	}
	j.dim = &grid.Dim{Name: j.along, Len: j.files.Len}
	j.dims[j.along] = j.dim
	return nil
}

func (j *joiner) addFilename(draft *assemble.Draft) {
	if j.dim == nil {
		draft.AddFilename([]string{(&slab{members: j.members}).name()}, nil, nil)
		return
	}
	names := make([]string, len(j.slabs))
	for i, slab := range j.slabs {
		names[i] = slab.name()
	}
	draft.AddFilename(names, []*grid.Dim{j.dim}, []grid.Edges{j.files})
}

// variable returns the set's variable of which v, in the file m, is the first part.
func (j *joiner) variable(v *grid.Variable, m *member) *grid.Variable {
	if j.dim != nil && !j.stacked && !hasDim(v, j.along) {
		v, m = j.withDimension(v, m)
	}
	whole := *v
	if !m.Draft.Alone[v.Name] {
		whole.Dims = j.sharedDims(v)
	}
	isAxis := len(v.Dims) == 1 && v.Dims[0].Column == v
	switch {
	case j.dim == nil || m.Draft.Alone[v.Name] && !j.stacked:
	case hasDim(v, j.along):
		j.concatenate(&whole, v, m)
	case v.Name == j.along || j.stacked && !isAxis && (v.Role == grid.Data || len(v.Dims) > 0):
		whole.Dims = slices.Insert(slices.Clone(whole.Dims), 0, j.dim)
		j.concatenate(&whole, v, m)
	case m.hasScalar(v.Name):
		j.spread(&whole)
	}
	if whole.Cells == v.Cells && v.Role == grid.Coordinate && len(v.Dims) > 0 && !isAxis {
		j.requireCommon(&whole, v, m)
	}
	if v.Name == j.along && j.dim != nil {
		whole.Role, isAxis = grid.Coordinate, true
	}
	if isAxis {
		whole.Dims[0].Column = &whole
	}
	return &whole
}

// withDimension prefers a part that has the joining dimension: a file of one step may leave it out.
func (j *joiner) withDimension(v *grid.Variable, m *member) (*grid.Variable, *member) {
	if m.dim(j.along) == nil {
		for _, slab := range j.slabs {
			if other, in := slab.variable(v.Name); other != nil && hasDim(other, j.along) {
				return other, in
			}
		}
	}
	return v, m
}

// sharedDims returns the set's dimensions for a file's.
func (j *joiner) sharedDims(v *grid.Variable) []*grid.Dim {
	dims := make([]*grid.Dim, len(v.Dims))
	for d, own := range v.Dims {
		if j.dims[own.Name] == nil {
			j.dims[own.Name] = &grid.Dim{Name: own.Name, Len: own.Len}
			if own.Column != nil { // which may be a copy, that no list of variables has
				column := *own.Column
				column.Dims, j.dims[own.Name].Column = []*grid.Dim{j.dims[own.Name]}, &column
			}
		}
		dims[d] = j.dims[own.Name]
	}
	return dims
}

// spread lays a scalar coordinate along the joining dimension, if it differs between files.
func (j *joiner) spread(whole *grid.Variable) {
	scalars, kind, differs := make([]*vec.Vector, len(j.slabs)), whole.Type, false
	for i, slab := range j.slabs {
		if _, m := slab.variable(whole.Name); m != nil && m.hasScalar(whole.Name) {
			if unified, ok := unify(kind, m.values[whole.Name].Type); ok {
				scalars[i], kind = m.values[whole.Name], unified
			}
		}
		differs = differs || !equal(scalars[0], scalars[i])
	}
	if !differs {
		return
	}
	values := vec.New(kind, len(scalars))
	for i, scalar := range scalars {
		if scalar == nil {
			values.Set(i, types.NullOf(kind))
		} else {
			values.Set(i, as(scalar.Value(0), kind))
		}
	}
	whole.Type, whole.Dims, whole.Chunks = kind, []*grid.Dim{j.dim}, []grid.Edges{j.files}
	whole.Cells = &chunks.Known{Values: values, Chunks: whole.Chunks}
}

// concatenate gives a variable the cells of all its parts, or the reason why they do not fit together.
func (j *joiner) concatenate(whole, first *grid.Variable, in *member) {
	axis := slices.Index(whole.Dims, j.dim)
	cells := &chunks.Joined{Kind: first.Type, Axis: axis, Files: j.files, Parts: make([]grid.Cells, len(j.slabs))}
	steps, lacking := make([]int, len(j.slabs)), 0
	whole.Warnings = slices.Clip(whole.Warnings)
	for i, slab := range j.slabs {
		steps[i] = math.MaxInt
		part, m := slab.variable(whole.Name)
		if part == nil {
			lacking++
			continue
		}
		if err := j.checkPart(whole, cells, part, m, in); err != nil {
			whole.Unsupported, whole.Cells, whole.Chunks = err, nil, assemble.Unchunked(whole.Dims)
			return
		}
		if len(part.Dims) == len(whole.Dims) {
			steps[i] = part.Chunks[axis].Step
		}
		cells.Parts[i], cells.AnyRemote = part.Cells, cells.AnyRemote || m.Origin.Remote
		whole.Seekable = whole.Seekable && part.Seekable
		for _, warning := range part.Warnings {
			if !slices.Contains(whole.Warnings, warning) {
				whole.Warnings = append(whole.Warnings, warning)
			}
		}
	}
	if lacking > 0 {
		whole.Warnings = append(whole.Warnings, fmt.Sprintf("%s is not in %d of the files, and is NULL there", whole.Name, lacking))
	}
	if cells.Chunks = slices.Clone(first.Chunks); len(first.Dims) < len(whole.Dims) {
		cells.Chunks = slices.Insert(cells.Chunks, axis, grid.Edges{})
	}
	cells.Chunks[axis] = j.edgesOf(steps)
	whole.Type, whole.Chunks, whole.Cells = cells.Kind, cells.Chunks, cells
}

// checkPart makes sure that a part has the whole's dimensions, and widens the whole's type to hold it.
func (j *joiner) checkPart(whole *grid.Variable, cells *chunks.Joined, part *grid.Variable, m, first *member) error {
	if part.Unsupported != nil {
		return part.Unsupported
	}
	want := whole.Dims
	if m.dim(j.along) == nil {
		want = slices.Delete(slices.Clone(want), cells.Axis, cells.Axis+1)
	}
	if !slices.EqualFunc(want, part.Dims, func(a, b *grid.Dim) bool {
		return a.Name == b.Name && (a.Len == b.Len || a == j.dim && b == m.dim(j.along))
	}) {
		return fault.New(fault.ErrQuery, "%s has different dimensions in %s and %s", whole.Name, first.Origin.Name, m.Origin.Name)
	}
	unified, ok := unify(cells.Kind, part.Type)
	if !ok {
		return mixedTypes(whole.Name, cells.Kind, first, part.Type, m)
	}
	cells.Kind = unified
	return nil
}

// edgesOf cuts the joining dimension where the files' chunks start. Variables that are cut alike share the result.
func (j *joiner) edgesOf(steps []int) grid.Edges {
	var key []byte
	even, count := true, 0
	for i, slab := range j.slabs {
		steps[i] = min(steps[i], slab.length)
		key = binary.AppendUvarint(key, uint64(steps[i]))
		even = even && steps[i] == steps[0] && slab.length%steps[0] == 0
		count += (slab.length-1)/steps[i] + 1
	}
	switch {
	case even:
		return grid.Edges{Len: j.files.Len, Step: steps[0]}
	case count > limits.AxisLength: // too many to list; any box still reads right
		return j.files
	}
	edges, known := j.edges[string(key)]
	if !known {
		edges.Len = j.files.Len
		for i, slab := range j.slabs {
			for start := 0; start < slab.length; start += steps[i] {
				edges.Starts = append(edges.Starts, j.files.Starts[i]+start)
			}
		}
		j.edges[string(key)] = edges
	}
	return edges
}
