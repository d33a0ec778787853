package netcdf4

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// A dimension is stored as a dimension scale: a dataset of its name, which is its
// coordinate variable or a mere placeholder. A phony dimension has none.
type dimension struct {
	name      string
	group     *group
	id        int // or noID
	length    int
	unlimited bool
}

const noID = -1

// variableName drops the prefix of a variable that has a dimension's name without being its coordinate.
func variableName(stored string) string {
	if name, found := strings.CutPrefix(stored, "_nc4_non_coord_"); found && name != "" {
		return name
	}
	return stored
}

func (t *tree) addDimension(g *group, scale *variable, name string, address hdf5.Address) {
	space := &scale.dataset.Space
	d := &dimension{name: name, group: g, id: scale.id, length: space.Shape[0], unlimited: space.Unlimited(0)}
	if d.unlimited && scale.dimensionOnly {
		d.length = 0 // only variables count
	}
	scale.dimensions[0], g.dimensions = d, append(g.dimensions, d)
	if t.scales[address] == nil {
		t.scales[address] = d
	}
}

// resolve finds the dimensions of a loaded group's variables. Other groups
// are read only if they can change the answer.
func (t *tree) resolve(g *group) error {
	if t.surveyed {
		return nil
	}
	for _, v := range g.variables {
		t.bind(g, v)
		if slices.ContainsFunc(v.dimensions, func(d *dimension) bool { return d == nil || d.unlimited }) {
			return t.survey()
		}
	}
	return nil
}

// survey settles what depends on the whole file: the length of an unlimited dimension
// is that of its longest variable in any group, and phony dimensions are numbered
// after all the real ones, from the innermost groups.
func (t *tree) survey() error {
	parentsFirst, childrenFirst, err := t.loadAll()
	if err != nil {
		return err
	}
	nextID := 0
	for _, g := range parentsFirst {
		for _, d := range g.dimensions {
			if d.id == noID {
				d.id = nextID
			}
			nextID = max(nextID, d.id+1)
		}
	}
	for _, g := range parentsFirst {
		for _, v := range g.variables {
			t.bind(g, v)
			v.stretchDimensions()
		}
	}
	for _, g := range childrenFirst {
		nextID = g.inventDimensions(nextID)
	}
	t.surveyed = true
	return nil
}

// bind gives a variable the dimensions that it names, where they are known and fit it.
func (t *tree) bind(g *group, v *variable) {
	for i, length := range v.dataset.Space.Shape {
		if v.dimensions[i] != nil {
			continue
		}
		var d *dimension
		if i < len(v.scales) && len(v.scales[i]) > 0 {
			d = t.scales[v.scales[i][len(v.scales[i])-1]]
		}
		if d == nil && len(v.dimensionIDs) == len(v.dimensions) {
			d = g.dimensionWithID(int(v.dimensionIDs[i]))
		}
		if d != nil && (d.unlimited || d.length == length) {
			v.dimensions[i] = d
		}
	}
}

func (g *group) dimensionWithID(id int) *dimension {
	for ; g != nil && id != noID; g = g.parent {
		if i := slices.IndexFunc(g.dimensions, func(d *dimension) bool { return d.id == id }); i >= 0 {
			return g.dimensions[i]
		}
	}
	return nil
}

func (v *variable) stretchDimensions() {
	for i, d := range v.dimensions {
		if d != nil && d.unlimited && !v.dimensionOnly {
			d.length = max(d.length, v.dataset.Space.Shape[i])
		}
	}
}

// inventDimensions gives each axis without a dimension the group's first one of that
// size which the variable does not yet use, or else a phony one. It returns the next ID.
func (g *group) inventDimensions(nextID int) int {
	type size struct {
		length    int
		unlimited bool
	}
	bySize := map[size][]*dimension{}
	for _, d := range g.dimensions {
		key := size{d.length, d.unlimited}
		bySize[key] = append(bySize[key], d)
	}
	for _, v := range g.variables {
		for i, length := range v.dataset.Space.Shape {
			if v.dimensions[i] != nil {
				continue
			}
			key := size{length, v.dataset.Space.Unlimited(i)}
			match := slices.IndexFunc(bySize[key], func(d *dimension) bool { return !slices.Contains(v.dimensions, d) })
			if match < 0 {
				d := &dimension{name: "phony_dim_" + strconv.Itoa(nextID), group: g, id: nextID, length: length, unlimited: key.unlimited}
				match, bySize[key], g.dimensions = len(bySize[key]), append(bySize[key], d), append(g.dimensions, d)
				nextID++
			}
			v.dimensions[i] = bySize[key][match]
		}
	}
	return nextID
}

// dimensionNames keeps the names of dimensions distinct within one group. A name belongs to the
// nearest dimension that has it, and a namesake from another group goes by its path.
type dimensionNames map[string]*dimension

func newDimensionNames(g *group) dimensionNames {
	names := dimensionNames{}
	for ; g != nil; g = g.parent {
		for _, d := range g.dimensions {
			names.of(d)
		}
	}
	return names
}

func (names dimensionNames) of(d *dimension) string {
	if names[d.name] == nil {
		names[d.name] = d
	}
	if names[d.name] == d {
		return d.name
	}
	path := "/" + d.name
	for g := d.group; g.parent != nil; g = g.parent {
		path = "/" + g.name + path
	}
	return path
}

// axisLabels returns the names that an attribute gives to the axes that have no scale, as
// in GPM's files or from HDF5's own labels. Without them, axes are matched by their lengths.
func (v *variable) axisLabels() []string {
	labels, _ := v.attrs.Get("DIMENSION_LABELS").([]string)
	if list := cmp.Or(v.attrs.Text("DimensionNames"), v.attrs.Text("DIMENSION_LABELS")); list != "" {
		labels = strings.Split(list, ",")
	}
	if len(labels) != len(v.dimensions) || v.scale {
		return nil
	}
	labels = slices.Clone(labels)
	for i, scales := range v.scales[:min(len(v.scales), len(labels))] {
		if len(scales) > 0 {
			labels[i] = ""
		}
	}
	return labels
}
