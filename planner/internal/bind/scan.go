package bind

import (
	"cmp"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// datasetIndex finds a dataset's variables and their tables.
type datasetIndex struct {
	byName map[string][]*grid.Variable // in lower case
	listed map[tableColumn]bool
}

type tableColumn struct {
	table    *grid.Table
	variable *grid.Variable
}

func (b *binder) indexOf(dataset *grid.Dataset) *datasetIndex {
	if b.datasets[dataset] != nil {
		return b.datasets[dataset]
	}
	index := &datasetIndex{make(map[string][]*grid.Variable, len(dataset.Variables)), map[tableColumn]bool{}}
	for _, v := range dataset.Variables {
		key := strings.ToLower(v.Name)
		index.byName[key] = append(index.byName[key], v)
	}
	for _, t := range dataset.Tables {
		for _, v := range t.Columns {
			index.listed[tableColumn{t, v}] = true
		}
	}
	b.datasets[dataset], b.scanned = index, append(b.scanned, dataset)
	return index
}

// has reports whether a variable is a column of a table.
func (x *datasetIndex) has(t *grid.Table, v *grid.Variable) bool {
	return x.listed[tableColumn{t, v}] || v.Hidden && fits(v, t.Dims)
}

// fits reports whether a variable can be broadcast over a grid.
func fits(v *grid.Variable, dims []*grid.Dim) bool { return v.Over(dims) == v }

// gridScan is the relation of a dataset or of one of its tables. It reads only the
// variables that are named. Under the dataset's own name, those choose the grid,
// so the choice waits until the block is bound or something needs the columns of *.
type gridScan struct {
	*datasetIndex
	block     *block
	schema    *grid.Dataset // in which names are looked up
	node      *plan.Scan
	dataset   string
	qualifier string
	whole     bool        // under the dataset's own name
	table     *grid.Table // nil until chosen
	offset    int

	columns   map[*grid.Variable]*plan.Column
	mentions  []mention
	positions map[*grid.Dim]*plan.Column

	// The outline of a set is not scanned itself, but its grids are: in a union, if there are several.
	grids []*gridScan
	union *plan.Union
}

// mention is where a variable is first named.
type mention struct {
	*grid.Variable
	offset int
}

// newScan returns the scan of an entry, and the entry with its files open.
func (b *block) newScan(entry catalog.Entry, name *ast.TableName) (g *gridScan, _ catalog.Entry, err error) {
	if entry.Dataset.Set == nil {
		g = b.gridScan(entry, name)
	} else if g, entry, err = b.scanSet(entry, name); err != nil {
		return nil, entry, err
	}
	b.scans = append(append(b.scans, g), g.grids...)
	return g, entry, nil
}

func (b *block) gridScan(entry catalog.Entry, name *ast.TableName) *gridScan {
	g := &gridScan{
		datasetIndex: b.indexOf(entry.Dataset),
		block:        b,
		schema:       entry.Dataset,
		node:         &plan.Scan{Name: entry.Name, Dataset: entry.Dataset},
		dataset:      entry.Name,
		qualifier:    cmp.Or(name.Alias.Name, entry.Name),
		whole:        entry.Table == nil,
		table:        entry.Table,
		offset:       name.Offset(),
		columns:      map[*grid.Variable]*plan.Column{},
		positions:    map[*grid.Dim]*plan.Column{},
	}
	if entry.Table != nil {
		g.node.Name += "." + entry.Table.Name
	}
	return g
}

func (g *gridScan) field(v *grid.Variable) field { return field{name: v.Name, scan: g, variable: v} }

func (g *gridScan) find(name string) []field {
	variables, within := g.byName[strings.ToLower(name)], g.table
	if g.whole {
		// Arrays without dimension names each have a dim_0 of their own: the grid says which is meant.
		if within = nil; len(matching(name, variables, variableName)) > 1 && g.choose() == nil {
			within = g.table
		}
	}
	var found []field
	for _, v := range variables {
		if g.whole && v.Forms != nil && g.choose() == nil {
			v = cmp.Or(v.Over(g.table.Dims), v)
		}
		if within == nil || g.has(within, v) || g.whole && fits(v, within.Dims) {
			found = append(found, g.field(v))
		}
	}
	return found
}

func variableName(v *grid.Variable) string { return v.Name }

func (g *gridScan) star() ([]field, error) {
	if err := g.choose(); err != nil {
		return nil, err
	}
	fields := make([]field, 0, len(g.table.Columns))
	for _, v := range g.table.Columns {
		if !v.Hidden {
			fields = append(fields, g.field(v))
		}
	}
	return fields, nil
}

func (g *gridScan) names() []string {
	var names []string
	for _, v := range g.schema.Variables {
		if g.whole || g.has(g.table, v) {
			names = append(names, v.Name)
		}
	}
	return names
}

// elsewhere names another table of the dataset that has a column, or returns "".
func (g *gridScan) elsewhere(column string) string {
	for _, v := range g.byName[strings.ToLower(column)] {
		if t := g.largestWith(mention{Variable: v}); t != nil && t != g.table {
			return g.fullName(t)
		}
	}
	return ""
}

// read returns a variable's column, adding it to the scan if need be.
func (g *gridScan) read(v *grid.Variable, offset int) *plan.Column {
	if g.columns[v] == nil && g.grids != nil {
		g.columns[v], g.mentions = g.readGrids(v, offset), append(g.mentions, mention{v, offset})
	}
	if g.columns[v] == nil {
		column := &plan.Column{Name: v.Name, Type: v.Type, Attrs: v.Attrs, Origin: v}
		if g.qualifier != g.dataset {
			column.Alias = g.qualifier
		}
		g.columns[v], g.block.scanOf[column] = column, g
		g.mentions = append(g.mentions, mention{v, offset})
		g.node.Reads = append(g.node.Reads, plan.Read{Column: column, Variable: v})
	}
	return g.columns[v]
}

// position returns the column of positions along a dimension, whose axis may not be known yet.
func (g *gridScan) position(dim *grid.Dim) *plan.Column {
	if g.positions[dim] == nil {
		g.positions[dim] = &plan.Column{Name: "#" + dim.Name, Type: types.Of(types.Int64)}
	}
	return g.positions[dim]
}

// finish gives the scan its grid, once the block has named all that it reads.
func (g *gridScan) finish() (err error) {
	if g.table == nil {
		if g.table, err = g.gridFor(g.mentions); err != nil {
			return err
		}
	}
	if err := g.check(g.table, g.mentions); err != nil {
		return err
	}
	g.node.Dims = g.table.Dims
	g.keepComputed()
	for axis, dim := range g.node.Dims {
		if column := g.positions[dim]; column != nil {
			g.node.Reads = append(g.node.Reads, plan.Read{Column: column, Axis: axis})
		}
	}
	return nil
}
