package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Scan produces a row for each selected cell of a grid.
type Scan struct {
	Name    string // for users
	Dataset *grid.Dataset
	Dims    []*grid.Dim
	Reads   []Read

	// The rest is set by the planner's rules.

	// Selection is the cells to produce, and Pushed the predicates that it stands for.
	Selection *grid.Selection
	Pushed    []Expr
	// Skipped is how many rows Selection lacks because statistics prove that a filter would drop them.
	Skipped int64
	// Unread are columns that the scan does not produce, but which Pushed and joins may refer to.
	Unread []Read
	// Spans, if set, are the only combinations of dimensions that the scan's consumer
	// expands. Tiles can then be far larger than a batch: COUNT(*) needs just one.
	Spans []vec.Dims
	// Enough, if positive, is the number of first rows that the consumer takes.
	Enough int64
}

// Read is one column of a Scan: a variable, whose dimensions are among the
// scan's in any order, or else each cell's position along Dims[Axis].
type Read struct {
	Column   *Column
	Variable *grid.Variable
	Axis     int
}

// Columns implements Node.
func (s *Scan) Columns() []*Column {
	columns := make([]*Column, len(s.Reads))
	for i, read := range s.Reads {
		columns[i] = read.Column
	}
	return columns
}

// Inputs implements Node.
func (*Scan) Inputs() []*Node { return nil }

// Expressions implements Node.
func (*Scan) Expressions() []*Expr { return nil }

// Position returns the column of positions along an axis, adding it if need be.
func (s *Scan) Position(axis int) *Column {
	for _, read := range s.Reads {
		if read.Variable == nil && read.Axis == axis {
			return read.Column
		}
	}
	column := &Column{Name: "#" + s.Dims[axis].Name, Type: types.Of(types.Int64)}
	s.Reads = append(s.Reads, Read{Column: column, Axis: axis})
	return column
}

// ReadOf returns where a column comes from, if it is the scan's.
func (s *Scan) ReadOf(column *Column) (Read, bool) {
	for _, reads := range [][]Read{s.Reads, s.Unread} {
		if i := slices.IndexFunc(reads, func(read Read) bool { return read.Column == column }); i >= 0 {
			return reads[i], true
		}
	}
	return Read{}, false
}

// AxisOf returns the axis whose positions alone decide a read's values, if there is one.
func (s *Scan) AxisOf(read Read) (axis int, ok bool) {
	switch {
	case read.Variable == nil:
		return read.Axis, true
	case read.Variable.OnAxis():
		return slices.Index(s.Dims, read.Variable.Dims[0]), true
	default:
		return 0, false
	}
}

// AxesOf returns the axes that the expressions depend on. It fails if they read
// a variable's chunks or another operator's columns, or are volatile.
func (s *Scan) AxesOf(exprs ...Expr) (axes vec.Dims, ok bool) {
	for _, column := range ColumnsOf(exprs...) {
		read, ok := s.ReadOf(column)
		if !ok {
			return 0, false
		}
		axis, ok := s.AxisOf(read)
		if !ok {
			return 0, false
		}
		axes |= vec.Dim(axis)
	}
	return axes, !slices.ContainsFunc(exprs, IsVolatile)
}

// DimsOf returns the axes that a variable has.
func (s *Scan) DimsOf(v *grid.Variable) (axes vec.Dims) {
	for _, dim := range v.Dims {
		axes |= vec.Dim(slices.Index(s.Dims, dim))
	}
	return axes
}

// Bounds returns the whole of each dimension.
func (s *Scan) Bounds() []grid.Range {
	bounds := make([]grid.Range, len(s.Dims))
	for d, dim := range s.Dims {
		bounds[d].Hi = dim.Len
	}
	return bounds
}

// EdgesOf returns a variable's chunk boundaries along each of the scan's
// dimensions. One that the variable lacks is a single chunk.
func (s *Scan) EdgesOf(v *grid.Variable) []grid.Edges {
	edges := make([]grid.Edges, len(s.Dims))
	for d, dim := range s.Dims {
		edges[d] = grid.Edges{Len: dim.Len, Step: max(dim.Len, 1)}
		if own := slices.Index(v.Dims, dim); own >= 0 {
			edges[d] = v.Chunks[own]
		}
	}
	return edges
}

// Variables returns those whose chunks the scan reads: all but the axes.
func (s *Scan) Variables() []*grid.Variable {
	var variables []*grid.Variable
	for _, read := range s.Reads {
		if _, onAxis := s.AxisOf(read); !onAxis {
			variables = append(variables, read.Variable)
		}
	}
	return variables
}

// Chunks counts the chunks of the scan's variables, and those that hold a cell of a selection.
func (s *Scan) Chunks(selection *grid.Selection) (total, selected float64) {
	for _, v := range slices.DeleteFunc(s.Variables(), (*grid.Variable).Locates) {
		chunks, all := selection.Chunks(s.EdgesOf(v))
		total += grid.Everything.Count(all)
		selected += chunks.Count(all)
	}
	return total, selected
}
