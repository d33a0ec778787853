package meaning

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Grid is a result as arrays on shared dimensions.
type Grid struct {
	Dims      []Dim
	Variables []*Variable
	Attrs     types.Attrs
}

// Dim is a dimension.
type Dim struct {
	Name string
	Len  int
	// Values are its coordinates, or nil if it just counts from 0.
	Values *vec.Vector

	// Of is what its coordinates are, or nil for the corners of cells.
	Of *Quantity
	// Source is the source's dimension of which each of its positions is one, or nil.
	// Whole is set if they are all of them, in the same order.
	Source *grid.Dim
	Whole  bool
}

// Variable is one array.
type Variable struct {
	Name  string
	Type  types.Type
	Attrs types.Attrs
	// Dims index Grid.Dims. Shape and Chunk have an extent for each.
	Dims, Shape, Chunk []int
	// Skip, unless it is nil, is the cells along each dimension that the first chunk has before the array's own.
	Skip []int
	// Axis is set for a dimension's own coordinate, and Auxiliary for any other coordinate.
	Axis, Auxiliary bool
	// Companion is set for what the query does not name, but which goes with what it does.
	Companion bool
	// Bounds is the coordinate whose cells it bounds, or nil.
	Bounds *Variable
	// Values are all its cells, if they are known ahead.
	Values *vec.Vector
	// Step is a length of time that divides every time of its source, or 0.
	Step int64

	*Quantity
}

// Circumstances are what the metadata depends on besides the plan.
type Circumstances struct {
	// Query is the SQL, for the history.
	Query string
	Edits Edits
	// Cells is the dataset whose cells the rows are, or nil. Everything is set if they are all of them.
	Cells      *grid.Dataset
	Everything bool
	// Alone leaves the companions out, and any attribute that would name one.
	Alone bool
}

type describer struct {
	*Grid
	Circumstances
	result   *Result
	corners  map[*grid.Dim]int // the dimensions that companions have brought
	external []string
}

// Describe gives a grid and its variables their attributes, and adds the companions, whose cells are still to be read.
func (r *Result) Describe(g *Grid, c Circumstances) error {
	d := &describer{Grid: g, Circumstances: c, result: r, corners: map[*grid.Dim]int{}}
	d.addCoordinates()
	for i := 0; i < len(g.Variables); i++ { // a companion may bring others
		v := g.Variables[i]
		v.Attrs = d.ownAttrs(v)
		d.link(v)
	}
	g.Attrs = d.globalAttrs()
	return c.Edits.apply(g)
}

// ownAttrs returns those of a variable's attributes that name no other.
func (d *describer) ownAttrs(v *Variable) types.Attrs {
	attrs := v.attrs.Without(links...).Without("coordinates")
	if v.Source != nil && strings.Contains(v.Source.Stored, "packed") && attrs.Get("scale_factor") == nil && attrs.Get("add_offset") == nil {
		attrs = attrs.Without("valid_range", "valid_min", "valid_max") // they are in packed units
	}
	if v.Source == nil || !d.Everything {
		attrs = attrs.Without("actual_range")
	}
	if !d.allWhole() {
		attrs = attrs.Without("GeoTransform") // GDAL's note of where the first cell is
	}
	for _, name := range []string{"sample_dimension", "instance_dimension", "compress"} { // they index other dimensions
		if !d.hasWhole(strings.Fields(attrs.Text(name))) {
			attrs = attrs.Without(name)
		}
	}
	if v.Source == nil && !v.Axis {
		attrs = attrs.Without("axis")
	}
	if v.Source == nil && v.Axis && v.Type.IsInstant() && attrs.Get("standard_name") == nil && attrs.Get("long_name") == nil {
		attrs = attrs.With("standard_name", "time")
	}
	if len(v.methods) > 0 {
		attrs = attrs.With("cell_methods", d.cellMethods(v.Quantity))
	}
	return attrs
}

// allWhole reports whether the result has all the positions of each dimension that it has of a source, time aside.
func (d *describer) allWhole() bool {
	return !slices.ContainsFunc(d.Dims, func(dim Dim) bool {
		return dim.Of != nil && !dim.Whole && !slices.ContainsFunc(dim.Of.over, func(e extent) bool { return isTime(e.dim) })
	})
}

func (d *describer) hasWhole(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(d.Dims, func(dim Dim) bool { return dim.Name == name && dim.Whole })
	})
}

func isTime(dim *grid.Dim) bool {
	return dim.Column != nil && (dim.Column.Type.IsInstant() || strings.Contains(dim.Column.Attrs.Text("units"), " since "))
}

func (d *describer) cellMethods(q *Quantity) string {
	words := strings.Fields(q.attrs.Text("cell_methods"))
	for _, m := range q.methods {
		for _, dim := range m.dims {
			words = append(words, d.methodName(dim)+":")
		}
		words = append(words, m.name)
	}
	return strings.Join(words, " ")
}

// methodName names what a source's dimension has become: a dimension of coarser cells, or else a standard name.
func (d *describer) methodName(source *grid.Dim) string {
	for _, dim := range d.Dims {
		if dim.Of != nil && dim.Of.cell.exists() && len(dim.Of.over) == 1 && dim.Of.over[0].dim == source {
			return dim.Name
		}
	}
	if standard := strings.Fields(source.Column.Attrs.Text("standard_name")); len(standard) > 0 {
		return standard[0]
	}
	if isTime(source) {
		return "time"
	}
	return source.Name
}

func (c cell) exists() bool { return c.grouped && (c.period.Int > 0 || c.high > c.low) }
