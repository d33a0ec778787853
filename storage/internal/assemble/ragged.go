package assemble

import (
	"context"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// mostLinks is far more than CF's features need, and bounds the forms of a variable.
const mostLinks = 16

// link says that each position of one dimension belongs to a position of others: an
// observation to its station, as in CF's ragged arrays, or a gathered point to its cell.
type link struct {
	child *grid.Dim
	// parents gives the position along each of them, for every one along child.
	parents map[*grid.Dim]loader
}

type loader = func(context.Context, grid.Session) ([]int32, error)

// loadOnce returns what makes positions of a variable's values, when they are first needed.
func loadOnce(v *grid.Variable, interpret func(*vec.Vector) ([]int32, error)) loader {
	positions := grid.NewLazy[[]int32]()
	return func(ctx context.Context, session grid.Session) ([]int32, error) {
		return positions.Get(ctx, func() ([]int32, error) {
			values, err := session.ReadAll(ctx, v)
			if err != nil {
				return nil, err
			}
			return interpret(values)
		})
	}
}

// addForms lets the variables of stations, profiles and full grids be read beside those that belong to them.
func addForms(variables []*grid.Variable, dims []*grid.Dim) {
	var links []link
	for _, v := range variables {
		if l, ok := linkOf(v, dims); ok && len(links) < mostLinks {
			links = append(links, l)
		}
	}
	for _, v := range variables {
		v.Forms = formsOf(v, links)
		for _, form := range v.Forms { // observations belong to profiles, and those to stations
			v.Forms = append(v.Forms, formsOf(form, links)...)
		}
	}
}

func formsOf(v *grid.Variable, links []link) (forms []*grid.Variable) {
	for _, l := range links {
		if !slices.Contains(v.Dims, l.child) && slices.ContainsFunc(v.Dims, func(dim *grid.Dim) bool { return l.parents[dim] != nil }) {
			forms = append(forms, l.form(v))
		}
	}
	return forms
}

// linkOf returns the link that a variable's attributes declare.
func linkOf(v *grid.Variable, dims []*grid.Dim) (l link, ok bool) {
	if len(v.Dims) != 1 || !v.Type.IsInteger() || len(v.Attrs) == 0 {
		return l, false
	}
	named := func(attr string) (found []*grid.Dim) {
		for name := range strings.FieldsSeq(v.Attrs.Text(attr)) {
			i := slices.IndexFunc(dims, func(dim *grid.Dim) bool { return dim.Name == name || dim.Name == name+"_index" })
			if i < 0 || dims[i] == v.Dims[0] {
				return nil
			}
			found = append(found, dims[i])
		}
		return found
	}
	l = link{v.Dims[0], map[*grid.Dim]loader{}}
	if samples := named("sample_dimension"); len(samples) == 1 {
		l.child = samples[0]
		l.parents[v.Dims[0]] = loadOnce(v, func(counts *vec.Vector) ([]int32, error) { return fromCounts(v.Name, counts, samples[0]) })
		return l, true
	}
	parents := append(named("instance_dimension"), named("compress")...)
	for d, parent := range parents {
		l.parents[parent] = loadOnce(v, func(indexes *vec.Vector) ([]int32, error) { return fromIndexes(v.Name, indexes, parents, d) })
	}
	return l, parents != nil
}

// fromCounts gives each sample its owner, where each owner's samples follow the last one's.
func fromCounts(name string, counts *vec.Vector, samples *grid.Dim) ([]int32, error) {
	if samples.Len > limits.AxisLength {
		return nil, fault.New(fault.ErrLimit, "%s has %d positions, which is over the limit of %d", samples.Name, samples.Len, limits.AxisLength)
	}
	owners := slices.Repeat([]int32{-1}, samples.Len)
	rest := owners
	for owner, count := range vec.Values[int64](counts) {
		if counts.IsNull(owner) {
			continue
		}
		if count < 0 || count > int64(len(rest)) {
			return nil, fault.New(fault.ErrCorrupt, "the counts in %s do not fit the %d positions of %s", name, samples.Len, samples.Name)
		}
		for i := range count {
			rest[i] = int32(owner)
		}
		rest = rest[count:]
	}
	return owners, nil
}

// fromIndexes reads positions in a grid, which count its cells in C order, and returns those along dimension d.
func fromIndexes(name string, indexes *vec.Vector, dims []*grid.Dim, d int) ([]int32, error) {
	cells, stride := (&grid.Table{Dims: dims}).Cells(), int64((&grid.Table{Dims: dims[d+1:]}).Cells())
	if dims[d].Len > limits.AxisLength || cells > 1<<53 {
		return nil, fault.New(fault.ErrLimit, "%s points into a grid of %.0f cells, which is too large", name, cells)
	}
	positions := make([]int32, indexes.Len())
	for i, index := range vec.Values[int64](indexes) {
		switch {
		case indexes.IsNull(i):
			positions[i] = -1
		case index < 0 || float64(index) >= cells:
			return nil, fault.New(fault.ErrCorrupt, "%s holds the index %d, but there are only %.0f to choose from", name, index, cells)
		default:
			positions[i] = int32(index / stride % int64(dims[d].Len))
		}
	}
	return positions, nil
}

// form returns a variable with the child dimension in place of its parents.
func (l link) form(v *grid.Variable) *grid.Variable {
	form := *v
	form.Dims, form.Axis, form.Forms = nil, nil, nil
	routes := make([]chunks.Route, len(v.Dims))
	for d, dim := range v.Dims {
		if routes[d].Load = l.parents[dim]; routes[d].Load != nil {
			dim = l.child
		}
		if !slices.Contains(form.Dims, dim) {
			form.Dims = append(form.Dims, dim)
		}
		routes[d].Axis = slices.Index(form.Dims, dim)
	}
	source := v.Cells
	if form.Chunks = Unchunked(form.Dims); v.Role == grid.Index {
		form.Role, source = grid.Coordinate, chunks.Counting{Len: v.Dims[0].Len}
	}
	if form.Seekable = true; source != nil {
		form.Cells = &chunks.Mapped{Source: source, Routes: routes, Kind: v.Type, Chunks: form.Chunks}
	}
	return &form
}
