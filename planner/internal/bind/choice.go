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
	wanted, aliases := slices.Clone(g.mentions), map[string]bool{}
	for _, it := range g.block.syntax.Items {
		aliases[strings.ToLower(it.Alias)] = true
	}
	visitNames(g.block.syntax, g.block.order, func(name *ast.Name) {
		qualifier, column := split(name)
		key := strings.ToLower(column)
		ours := len(qualifier) == 0 && !aliases[key] || len(qualifier) == 1 && strings.EqualFold(qualifier[0], g.qualifier)
		if found := matching(column, g.byName[key], variableName); ours && len(found) == 1 {
			wanted = append(wanted, mention{found[0], name.Offset()})
		}
	})
	g.table, err = g.gridFor(wanted)
	return err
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

// largestWith returns the table with the most cells that has all the variables, or nil.
func (g *gridScan) largestWith(wanted ...mention) (largest *grid.Table) {
	for _, t := range g.node.Dataset.Tables {
		lacks := slices.ContainsFunc(wanted, func(m mention) bool { return !g.has(t, m.Variable) })
		if !lacks && (largest == nil || t.Cells() > largest.Cells()) {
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
	for _, each := range g.node.Dataset.Tables {
		tables = append(tables, g.fullName(each))
	}
	message := fmt.Sprintf("%q is on (%s), but the query's other columns are on (%s)", misfit.Name, dimNames(misfit.Dims), dimNames(t.Dims))
	if tables != nil {
		message += "; the tables are " + suggest.List(tables)
	}
	if other := g.largestWith(misfit); other != nil && t.Name != "" {
		shared := slices.DeleteFunc(slices.Clone(t.Dims), func(dim *grid.Dim) bool { return !slices.Contains(other.Dims, dim) })
		join := "CROSS JOIN " + g.fullName(other)
		if len(shared) > 0 {
			join = "JOIN " + g.fullName(other) + " USING (" + dimNames(shared) + ")"
		}
		message += "; to combine them, write FROM " + g.fullName(t) + " " + join
	}
	return invalid(misfit.offset, "%s", message)
}

func (g *gridScan) noTables() error {
	if groups := g.node.Dataset.Groups; len(groups) > 0 {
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
