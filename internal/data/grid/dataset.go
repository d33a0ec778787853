// Package grid describes datasets to the planner and the operators: decoded
// variables on shared dimensions, and selections of their cells.
//
// A plain table, such as a CSV file, is a grid of one dimension that has no column.
package grid

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Dataset is an open source. It never changes, and is safe for concurrent use.
type Dataset struct {
	Source string   // for users, with no credentials in it
	Format string   // such as "Zarr v3"
	Paths  []string // the local files and folders that it reads, absolute
	Remote bool
	Recipe *Recipe // of a registered source, unless only this program can reach it
	// Snapshots, unless it is nil, returns those of the Icechunk repositories that it has opened. "" stands for any others of a set.
	Snapshots func() []string
	Attrs     types.Attrs
	Groups    []string // below the one that was opened
	// Variables holds every column once: dimensions' columns, coordinates, then data.
	Variables []*Variable
	Tables    []*Table
	Warnings  []string
	// Set is there instead of all of the above, from Attrs on, if the source has many files.
	Set Set
	// Renames gives the user's names to the tables that Set will have.
	Renames map[string]string
	// Arrange is set on the outline of a Set.
	Arrange Arrange
	// Live is the source that this is a version of, or nil if it cannot change.
	Live Live
	// Release gives up open descriptors, or is nil. A later read opens them again.
	Release func()
}

// Table is the data variables that have the same dimensions, in the same order.
type Table struct {
	Name string
	Dims []*Dim
	// Columns are those of SELECT *: dimensions, auxiliary coordinates, then data.
	Columns []*Variable
	// Grids holds the cells in each of a set's grids, if Need.Shapes asked for that.
	Grids []float64
}

// Dim is a dimension. Variables share a dimension when they hold the same pointer.
type Dim struct {
	Name string
	Len  int
	// Column is the dimension's coordinate, or an Index; nil for the rows of a plain table.
	Column *Variable
}

// IsPlainTable reports whether some dimensions are just the rows of a table, and so no grid.
func IsPlainTable(dims []*Dim) bool { return len(dims) == 1 && dims[0].Column == nil }

// Role is what a variable is to its dataset.
type Role uint8

// The roles.
const (
	Data       Role = iota
	Coordinate      // of a dimension, or auxiliary
	Index           // a BIGINT that counts a dimension from 0; it has no Cells
)

// Variable is an array after CF decoding.
type Variable struct {
	Name   string
	Role   Role
	Hidden bool // left out of *, as filename is
	Bounds bool // it holds the corners of a coordinate's cells
	// OfShapes is set for the columns of a table that has a GEOMETRY.
	OfShapes bool
	Type     types.Type
	Dims     []*Dim
	// Attrs leaves out those that decoding used up, such as scale_factor.
	Attrs  types.Attrs
	Stored string // for users, such as "int16, packed; deflate, shuffle"

	// Chunks holds the chunk boundaries along each of Dims.
	Chunks []Edges
	// Seekable is set if workers can read parts of one chunk without decoding it whole.
	Seekable bool
	// Cells is what a Session reads from. It is nil for an Index, and may be if Unsupported is set.
	Cells Cells
	// Axis is set on a Coordinate of one dimension. It keeps the values that [Session.Axis] has read.
	Axis *Lazy[*vec.Vector]

	// Extent, if it is set on a column of a table, bounds the values in a chunk.
	Extent func(chunk int) Extent

	// Forms are the variable along dimensions whose positions each belong to one of
	// its own, as a station's latitude is along the observations of a ragged array.
	Forms []*Variable

	// Unsupported is the error of a query that reads the variable.
	Unsupported error
	// Warnings are for a query that reads the variable.
	Warnings []string
}

// OnAxis reports whether the variable's values are known from positions on one dimension.
func (v *Variable) OnAxis() bool { return v.Role == Index || v.Axis != nil }

// Over returns the variable, or else a form of it, that can be broadcast over a grid. It is nil if there is none.
func (v *Variable) Over(dims []*Dim) *Variable {
	if !slices.ContainsFunc(v.Dims, func(dim *Dim) bool { return !slices.Contains(dims, dim) }) {
		return v
	}
	for _, form := range v.Forms {
		if form.Over(dims) != nil {
			return form
		}
	}
	return nil
}

// Locates reports whether the variable says where cells are, as an axis does, and so is not counted among the chunks that a query reads.
func (v *Variable) Locates() bool { return v.OfShapes || v.Role == Coordinate && len(v.Dims) > 1 }

// Cells returns the table's number of rows, as a float because it may pass 2^63.
func (t *Table) Cells() (cells float64) {
	for _, n := range t.Grids {
		cells += n
	}
	if t.Grids != nil {
		return cells
	}
	cells = 1
	for _, dim := range t.Dims {
		cells *= float64(dim.Len)
	}
	return cells
}

// OfBounds reports whether the table is there for bounds alone.
func (t *Table) OfBounds() (bounds bool) {
	for _, v := range t.Columns {
		if v.Role == Data && !v.Bounds {
			return false
		}
		bounds = bounds || v.Bounds && len(v.Dims) == len(t.Dims)
	}
	return bounds
}

// Outranks reports whether a query that both tables would suit means t: the one with more cells, but never bounds.
func (t *Table) Outranks(other *Table) bool {
	if bounds := other.OfBounds(); bounds != t.OfBounds() {
		return bounds
	}
	return t.Cells() > other.Cells()
}

// Variable returns the first variable of a name, or nil.
func (d *Dataset) Variable(name string) *Variable {
	if i := slices.IndexFunc(d.Variables, func(v *Variable) bool { return v.Name == name }); i >= 0 {
		return d.Variables[i]
	}
	return nil
}
