package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// choose fixes the grid before the whole block is bound, from the names in its text.
func (g *gridScan) choose() (err error) {
	if g.table != nil {
		return nil
	}
	g.table, err = g.gridFor(append(slices.Clone(g.mentions), g.written(g.block.columnNames())...))
	return err
}

// written returns the variables that names may refer to.
func (g *gridScan) written(names []*ast.Name) (variables []mention) {
	for _, name := range names {
		qualifier, column := split(name)
		ours := len(qualifier) == 0 || strings.EqualFold(qualifier[0], g.qualifier) || len(qualifier) == 1 && !g.whole && strings.EqualFold(qualifier[0], g.table.Name)
		if found := matching(column, g.byName[strings.ToLower(column)], variableName); ours && len(found) == 1 {
			variables = append(variables, mention{found[0], name.Offset()})
		}
	}
	return variables
}

// gridFor returns the table with the most cells that has all the variables. Failing that, it
// is the table of the data variable whose dimensions include all the others'.
func (g *gridScan) gridFor(wanted []mention) (*grid.Table, error) {
	if t := g.largestWith(wanted...); t != nil {
		return t, nil
	}
	if len(wanted) == 0 {
		return nil, g.noTables()
	}
	// A scalar fits any grid, so it has no say.
	if arrays := slices.DeleteFunc(slices.Clone(wanted), isScalar); 0 < len(arrays) && len(arrays) < len(wanted) {
		return g.gridFor(arrays)
	}
	if t := g.raggedWith(wanted); t != nil {
		return t, nil
	}
	data := slices.DeleteFunc(slices.Clone(wanted), func(m mention) bool { return m.Role != grid.Data || m.Hidden })
	if len(data) == 0 {
		data = wanted
	}
	widest := slices.MaxFunc(data, func(a, b mention) int { return len(a.Dims) - len(b.Dims) })
	t := g.largestWith(widest)
	if t == nil {
		// A coordinate that no data variable uses is a grid of its own.
		t = &grid.Table{Dims: widest.Dims, Columns: []*grid.Variable{widest.Variable}}
	}
	return t, g.check(t, wanted)
}

// raggedWith returns the table of one of the variables, if another reaches it in one of its forms and none is left out.
func (g *gridScan) raggedWith(wanted []mention) *grid.Table {
	for _, m := range wanted {
		t := g.largestWith(m)
		if t != nil && !slices.ContainsFunc(wanted, func(m mention) bool { return m.Over(t.Dims) == nil }) &&
			slices.ContainsFunc(wanted, func(m mention) bool { return !fits(m.Variable, t.Dims) }) {
			return t
		}
	}
	return nil
}

func isScalar(m mention) bool { return len(m.Dims) == 0 }

// largestWith returns the table with the most cells that has all the variables, or nil. Bounds come last.
func (g *gridScan) largestWith(wanted ...mention) (largest *grid.Table) {
	for _, t := range g.schema.Tables {
		lacks := slices.ContainsFunc(wanted, func(m mention) bool { return !g.has(t, m.Variable) })
		if !lacks && (largest == nil || t.Outranks(largest)) {
			largest = t
		}
	}
	return largest
}

// check fails if a variable cannot be broadcast over a table, and shows the join to write.
func (g *gridScan) check(t *grid.Table, wanted []mention) error {
	i := slices.IndexFunc(wanted, func(m mention) bool { return !fits(m.Variable, t.Dims) })
	if i < 0 {
		return nil
	}
	misfit := wanted[i]
	var tables []string
	for _, each := range g.schema.Tables {
		tables = append(tables, g.fullName(each))
	}
	message := fmt.Sprintf("%q is on (%s), but the query's other columns are on (%s)", misfit.Name, dimNames(misfit.Dims), dimNames(t.Dims))
	if tables != nil {
		message += "; the tables are " + suggest.List(tables)
	}
	if other := g.largestWith(misfit); other != nil && t.Name != "" {
		message += g.joinHint(t, other)
	}
	return invalid(misfit.offset, "%s", message)
}

// joinHint shows the join of two tables, and says where it pairs positions that the file does not.
func (g *gridScan) joinHint(a, b *grid.Table) string {
	onlyA, onlyB := without(a.Dims, b.Dims), without(b.Dims, a.Dims)
	shared := without(a.Dims, onlyA)
	var staggered []string
	for _, own := range onlyA {
		if i := slices.IndexFunc(onlyB, func(other *grid.Dim) bool { return staggers(own, other) }); i >= 0 {
			staggered = append(staggered, quoted(own.Name)+" = "+quoted(onlyB[i].Name))
			onlyA, onlyB = without(onlyA, []*grid.Dim{own}), slices.Delete(onlyB, i, i+1)
		}
	}
	hint := "; to combine them, write FROM " + g.fullName(a)
	if len(shared) == 0 {
		hint += " CROSS JOIN " + g.fullName(b)
	} else {
		hint += " JOIN " + g.fullName(b) + " USING (" + dimNames(shared) + ")"
	}
	if staggered != nil {
		hint += " WHERE " + strings.Join(staggered, " AND ") + ", which takes the first edge of each cell"
	}
	if len(onlyA) > 0 && len(onlyB) > 0 {
		hint += fmt.Sprintf(", which pairs every (%s) with every (%s)", dimNames(onlyA), dimNames(onlyB))
	}
	return hint
}

// staggers reports whether one dimension counts cells and the other their edges, as WRF's x and x_stag do.
func staggers(a, b *grid.Dim) bool {
	cells, edges := a, b
	if a.Len > b.Len {
		cells, edges = b, a
	}
	return edges.Len == cells.Len+1 && strings.HasPrefix(edges.Name, cells.Name) && a.Column.Role == grid.Index && b.Column.Role == grid.Index
}

func without(dims, others []*grid.Dim) []*grid.Dim {
	return slices.DeleteFunc(slices.Clone(dims), func(dim *grid.Dim) bool { return slices.Contains(others, dim) })
}

func (g *gridScan) noTables() error {
	if groups := g.schema.Groups; len(groups) > 0 {
		return invalid(g.offset, "%s has no data variables of its own; add #GROUP to its source to open one of: %s", g.dataset, suggest.List(groups))
	}
	return invalid(g.offset, "%s has no data variables", g.dataset)
}

func (g *gridScan) fullName(t *grid.Table) string { return quoted(g.dataset) + "." + quoted(t.Name) }

func dimNames(dims []*grid.Dim) string {
	names := make([]string, len(dims))
	for i, dim := range dims {
		names[i] = quoted(dim.Name)
	}
	return strings.Join(names, ", ")
}
