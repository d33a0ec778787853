package meaning

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth/places"
)

// links are the attributes that name other variables.
var links = []string{"bounds", "climatology", "formula_terms", "ancillary_variables", "grid_mapping", "cell_measures"}

// addCoordinates adds the auxiliary coordinates whose dimensions survive. Scalars
// are said of a whole dataset, so they hold only if the result comes of one.
func (d *describer) addCoordinates() {
	for _, dataset := range d.result.Datasets {
		for _, v := range dataset.Variables {
			isAxis := len(v.Dims) == 1 && v.Dims[0].Column == v
			if v.Role != grid.Coordinate || v.Hidden || isAxis || len(v.Dims) == 0 && len(d.result.Datasets) > 1 {
				continue
			}
			shown := slices.ContainsFunc(d.Variables, func(other *Variable) bool { return other.Place == v })
			if !shown && !isMapping(v) && !v.Bounds && d.canCarry(v, false) {
				d.carry(origin{v, dataset})
			}
		}
	}
}

func isMapping(v *grid.Variable) bool {
	return v.Attrs.Get("grid_mapping_name") != nil || v.Attrs.Get("crs_wkt") != nil || v.Attrs.Get("spatial_ref") != nil
}

// surviving returns the dimension that stands for a source's, or -1.
func (d *describer) surviving(source *grid.Dim) int {
	return slices.IndexFunc(d.Dims, func(dim Dim) bool { return dim.Source == source && dim.Of != nil })
}

// canCarry reports whether a variable could be a companion. With corners, it may have one dimension of its own.
func (d *describer) canCarry(v *grid.Variable, corners bool) bool {
	const mostCorners = 64
	for _, dim := range v.Dims {
		if d.surviving(dim) >= 0 {
			continue
		}
		if !corners || dim.Len > mostCorners || dim.Len == 0 {
			return false
		}
		corners = false
	}
	return !d.Alone && v.Unsupported == nil && v.Cells != nil && v.Type.Kind != types.Blob && !d.isTaken(v.Name)
}

func (d *describer) isTaken(name string) bool {
	// Folders of a store may not tell letter cases apart.
	return slices.ContainsFunc(d.Variables, func(v *Variable) bool { return strings.EqualFold(v.Name, name) }) ||
		slices.ContainsFunc(d.Dims, func(dim Dim) bool { return dim.Name == name })
}

func (d *describer) freeName(name string) string {
	for d.isTaken(name) {
		name += "_"
	}
	return name
}

func (d *describer) carry(from origin) *Variable {
	source := from.variable
	v := &Variable{Name: source.Name, Type: source.Type, Auxiliary: source.Role == grid.Coordinate, Companion: true, Quantity: OfVariable(source, from.dataset)}
	for _, dim := range source.Dims {
		at := d.surviving(dim)
		if at < 0 {
			at = d.cornerDim(dim)
		}
		v.Dims = append(v.Dims, at)
	}
	if isMapping(source) && !source.Type.IsNumeric() { // only its attributes matter, and a character would need a dimension
		v.Type, v.Dims = types.Of(types.Int32), nil
		v.Values = vec.From(v.Type, int64(0))
	}
	d.Variables = append(d.Variables, v)
	return v
}

func (d *describer) cornerDim(source *grid.Dim) int {
	if _, known := d.corners[source]; !known {
		d.corners[source] = len(d.Dims)
		d.Dims = append(d.Dims, Dim{Name: d.freeName(source.Name), Len: source.Len, Source: source, Whole: true})
	}
	return d.corners[source]
}

// link gives a variable each attribute that names others, if all of them can be in the result.
func (d *describer) link(v *Variable) {
	own := v.Place
	if own == nil {
		own = v.Source
	}
	if at := slices.IndexFunc(v.from, func(o origin) bool { return o.variable == own }); at >= 0 {
		for _, name := range []string{"bounds", "climatology"} {
			if found := d.follow(v, name, v.from[at], true); len(found) == 1 {
				found[0].Bounds, found[0].Auxiliary = v, false
			}
		}
		d.follow(v, "formula_terms", v.from[at], v.Bounds != nil)
		d.linkAncillaries(v, v.from[at])
	}
	if v.Axis && v.cell.exists() && !d.Alone {
		d.addKeyBounds(v)
	}
	if v.Place != nil || v.Axis || v.Bounds != nil || isMappingVariable(v) {
		return
	}
	if from, ok := d.agreed(v, "grid_mapping"); ok && d.keepsPlane(from.variable) {
		d.follow(v, "grid_mapping", from, false)
	}
	if from, ok := d.agreed(v, "cell_measures"); ok && d.keepsPlane(from.variable) {
		d.follow(v, "cell_measures", from, false)
	}
}

func isMappingVariable(v *Variable) bool { return v.Source != nil && isMapping(v.Source) }

// agreed returns a variable on the result's grid whose attribute stands for that of all that v is computed from.
// What is computed from none, as a count is, takes that of the dataset's variables.
func (d *describer) agreed(v *Variable, name string) (first origin, ok bool) {
	candidates := slices.DeleteFunc(slices.Clone(v.from), func(o origin) bool { return o.variable.Role != grid.Data })
	if len(candidates) == 0 && len(d.result.Datasets) == 1 {
		for _, other := range d.result.Datasets[0].Variables {
			candidates = append(candidates, origin{other, d.result.Datasets[0]})
		}
	}
	for _, o := range candidates {
		switch text := o.variable.Attrs.Text(name); {
		case text == "" || !d.keepsPlane(o.variable):
		case !ok:
			first, ok = o, true
		case text != first.variable.Attrs.Text(name), name == "grid_mapping" && o.projection() != first.projection():
			return first, false
		}
	}
	return first, ok
}

func (o origin) projection() string {
	return places.ProjectionOf(places.Mappings(o.dataset, o.variable))
}

// keepsPlane reports whether a variable's horizontal dimensions survive: those that say they are, or else its last two but time.
func (d *describer) keepsPlane(v *grid.Variable) bool {
	plane := slices.DeleteFunc(slices.Clone(v.Dims), func(dim *grid.Dim) bool { return dim.Column == nil || !places.IsHorizontal(dim.Column) })
	if len(plane) == 0 {
		plane = slices.DeleteFunc(slices.Clone(v.Dims), func(dim *grid.Dim) bool { return isTime(dim) || dim.Column != nil && isVertical(dim.Column.Attrs) })
		plane = plane[max(0, len(plane)-2):]
	}
	return !slices.ContainsFunc(plane, func(dim *grid.Dim) bool {
		isPart := func(own Dim) bool { return own.Of != nil && slices.Contains(own.Of.parts, dim.Column) }
		return d.surviving(dim) < 0 && !slices.ContainsFunc(d.Dims, isPart)
	})
}

func isVertical(attrs types.Attrs) bool {
	return attrs.Text("axis") == "Z" || attrs.Get("positive") != nil
}

// shown returns the variable that a source's is in the result, unless an attribute could not name it.
func (d *describer) shown(source *grid.Variable) *Variable {
	for _, v := range d.Variables {
		if v.Source == source && !strings.ContainsAny(v.Name, " \t\n/\\") {
			return v
		}
	}
	return nil
}

// follow gives v a source's attribute, with the variables that it names, or does nothing. It returns those.
func (d *describer) follow(v *Variable, name string, from origin, corners bool) (found []*Variable) {
	words := strings.Fields(from.variable.Attrs.Text(name))
	targets := make([]*grid.Variable, len(words))
	var external []string
	for i, word := range words {
		if strings.HasSuffix(word, ":") && name != "grid_mapping" { // a label, as in "area: areacella"
			continue
		}
		switch targets[i] = from.dataset.Variable(strings.TrimSuffix(word, ":")); {
		case targets[i] == nil && name == "cell_measures" && d.isExternal(word, from.dataset):
			external = append(external, word)
		case targets[i] == nil || d.shown(targets[i]) == nil && !d.canCarry(targets[i], corners):
			return nil
		}
	}
	for i, target := range targets {
		if target == nil {
			continue
		}
		linked := d.shown(target)
		if linked == nil {
			linked = d.carry(origin{target, from.dataset})
		}
		found, words[i] = append(found, linked), linked.Name+strings.TrimPrefix(words[i], target.Name)
	}
	if len(words) > 0 {
		v.Attrs, d.external = v.Attrs.With(name, strings.Join(words, " ")), union(d.external, external)
	}
	return found
}

// isExternal reports whether a variable is said to be in another file, which fits only an uncut grid.
func (d *describer) isExternal(name string, dataset *grid.Dataset) bool {
	return d.allWhole() && slices.Contains(strings.Fields(dataset.Attrs.Text("external_variables")), name)
}

// linkAncillaries names those that the query has selected too.
func (d *describer) linkAncillaries(v *Variable, from origin) {
	var names []string
	for name := range strings.FieldsSeq(from.variable.Attrs.Text("ancillary_variables")) {
		if source := from.dataset.Variable(name); source != nil && d.shown(source) != nil {
			names = append(names, d.shown(source).Name)
		}
	}
	if len(names) > 0 {
		v.Attrs = v.Attrs.With("ancillary_variables", strings.Join(names, " "))
	}
}
