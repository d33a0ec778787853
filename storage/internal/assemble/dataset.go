package assemble

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// Draft is a dataset's variables before they are sorted into tables.
type Draft struct {
	Attrs    types.Attrs
	Groups   []string
	Warnings []string
	// Variables are in file order. A dimension's Column is nil if it has no coordinate.
	Variables []*grid.Variable
	// Alone holds the variables that have a dimension of their own, and so a table in their name.
	Alone map[string]bool
}

// AddFilename adds the hidden filename column, unless a variable has that name.
func (d *Draft) AddFilename(file string) {
	const name = "filename"
	if slices.ContainsFunc(d.Variables, func(v *grid.Variable) bool { return v.Name == name }) {
		return
	}
	text := types.Of(types.String)
	d.Variables = append(d.Variables, &grid.Variable{
		Name: name, Role: grid.Coordinate, Hidden: true, Type: text, Seekable: true, Cells: &chunks.Known{Values: vec.From(text, file)},
	})
}

// Dataset completes the variables, and sorts them into tables. The draft is used up.
func (d *Draft) Dataset() *grid.Dataset {
	t := &tabulator{draft: d, numbers: map[*grid.Dim]int{}, tables: map[string]*grid.Table{}, names: names{}}
	var data []*grid.Variable
	for _, v := range d.Variables {
		t.addDims(v.Dims)
		switch {
		case v.Role == grid.Data:
			data = append(data, v)
		case len(v.Dims) != 1 || v.Dims[0].Column != v:
			t.auxiliary = append(t.auxiliary, v)
		}
	}
	coordinates := slices.Concat(t.axes, t.auxiliary)
	for _, v := range coordinates {
		if v.Role == grid.Coordinate && len(v.Dims) == 1 {
			v.Axis = grid.NewLazy[*vec.Vector]()
		}
	}
	t.tabulate(data, coordinates)
	variables := append(coordinates, data...)
	addForms(variables, t.dims)
	return &grid.Dataset{
		Attrs: d.Attrs, Groups: d.Groups, Warnings: d.Warnings,
		Variables: variables, Tables: t.ordered,
	}
}

type tabulator struct {
	draft           *Draft
	numbers         map[*grid.Dim]int
	dims            []*grid.Dim
	axes, auxiliary []*grid.Variable

	tables  map[string]*grid.Table // by the numbers of their dimensions
	ordered []*grid.Table
	names   names
	shown   map[*grid.Variable]bool // the coordinates that are in a table
}

func (t *tabulator) addDims(dims []*grid.Dim) {
	for _, dim := range dims {
		if _, known := t.numbers[dim]; known {
			continue
		}
		if t.numbers[dim] = len(t.axes); dim.Column == nil {
			own := []*grid.Dim{dim}
			dim.Column = &grid.Variable{Name: dim.Name, Role: grid.Index, Type: types.Of(types.Int64), Dims: own, Chunks: Unchunked(own)}
		}
		t.dims, t.axes = append(t.dims, dim), append(t.axes, dim.Column)
	}
}

func (t *tabulator) tabulate(data, coordinates []*grid.Variable) {
	t.shown = map[*grid.Variable]bool{}
	for _, v := range data {
		table := t.table(v.Dims, v.Name)
		table.Columns = append(table.Columns, v)
	}
	if !slices.ContainsFunc(data, func(v *grid.Variable) bool { return !v.Bounds }) {
		t.addBareGrid()
	}
	for _, table := range t.ordered {
		t.show(table)
	}
	// A coordinate that no variable uses can still be asked for.
	for _, v := range coordinates {
		if v.Role == grid.Coordinate && !v.Hidden && !t.shown[v] {
			t.show(t.table(v.Dims, v.Name))
		}
	}
}

// show notes the coordinates that a table has. One of bounds repeats them for each corner, so it does not count.
func (t *tabulator) show(table *grid.Table) {
	if table.OfBounds() {
		return
	}
	for _, v := range table.Columns {
		t.shown[v] = true
	}
}

// addBareGrid makes the table of a dataset that has only coordinates: the grid that its axes span.
func (t *tabulator) addBareGrid() {
	var dims []*grid.Dim
	for _, v := range t.axes {
		if v.Role == grid.Coordinate {
			dims = append(dims, v.Dims[0])
		}
	}
	if len(dims) > 0 && len(dims) <= limits.Rank {
		t.table(dims, "")
	}
}

// table returns the table of some dimensions, which it makes for a variable if there is none yet.
func (t *tabulator) table(dims []*grid.Dim, variable string) *grid.Table {
	var key []byte
	for _, dim := range dims {
		key = binary.AppendUvarint(key, uint64(t.numbers[dim]))
	}
	if table := t.tables[string(key)]; table != nil {
		return table
	}
	table := &grid.Table{Name: t.names.claim(t.tableName(dims, variable)), Dims: dims}
	for _, dim := range dims {
		table.Columns = append(table.Columns, dim.Column)
	}
	for _, v := range t.auxiliary {
		if !v.Hidden && !slices.ContainsFunc(v.Dims, func(dim *grid.Dim) bool { return !slices.Contains(dims, dim) }) {
			table.Columns = append(table.Columns, v)
		}
	}
	t.tables[string(key)], t.ordered = table, append(t.ordered, table)
	return table
}

func (t *tabulator) tableName(dims []*grid.Dim, variable string) string {
	if t.draft.Alone[variable] {
		return variable
	}
	if len(dims) == 0 {
		return "scalar"
	}
	parts := make([]string, len(dims))
	for d, dim := range dims {
		parts[d] = dim.Name
	}
	return strings.Join(parts, "_")
}
