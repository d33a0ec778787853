package bind

import (
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// scanSet returns the scan of a set of files. It opens as few as the block's
// conditions and LIMIT allow, and more if the rows turn out to depend on others.
func (b *block) scanSet(entry catalog.Entry, name *ast.TableName) (g *gridScan, opened catalog.Entry, err error) {
	for _, need := range b.needsOfSet(entry, name) {
		done := b.state.Meter.Opening(entry.Dataset.Source)
		if opened, err = entry.Open(b.ctx, b.state.Session, need); err == nil {
			g = b.gridScan(opened, name)
			err = g.arrange(name)
		}
		if done(); !errors.Is(err, grid.ErrTooFewFiles) {
			break
		}
	}
	return g, opened, err
}

// arrange has an outline's files laid out for the variables that the block names. Names are
// still looked up in the outline, but the values come from a scan of each grid.
func (g *gridScan) arrange(name *ast.TableName) error {
	if g.schema.Arrange == nil {
		return nil
	}
	if err := g.choose(); err != nil {
		return err
	}
	names := g.block.columnNames()
	if err := g.check(g.table, g.reaching(g.written(names))); err != nil && g.whole {
		return err
	}
	var named []*grid.Variable
	for _, m := range g.written(append(names, namesBelow(g.block.syntax, g.block.order)...)) {
		if v := m.Over(g.table.Dims); v != nil {
			named = append(named, v)
		}
	}
	for _, v := range g.table.Columns {
		if g.block.takesAll(name) || slices.ContainsFunc(names, func(n *ast.Name) bool { return g.isCalled(n, v) }) {
			named = append(named, v)
		}
	}
	grids, err := g.schema.Arrange(g.block.ctx, g.block.state.Session, g.table, named)
	if err != nil {
		return err
	}
	g.union = &plan.Union{}
	for _, dataset := range grids {
		part := g.block.gridScan(catalog.Entry{Name: g.dataset, Dataset: dataset, Table: dataset.Tables[0]}, name)
		part.node.Name = g.node.Name
		g.grids, g.union.Branches = append(g.grids, part), append(g.union.Branches, project(part.node))
	}
	return nil
}

// reaching returns the mentions that no form brings onto the table.
func (g *gridScan) reaching(mentions []mention) []mention {
	return slices.DeleteFunc(mentions, func(m mention) bool { return m.Over(g.table.Dims) != nil })
}

// isCalled reports whether a name means one of several variables that have it.
func (g *gridScan) isCalled(name *ast.Name, v *grid.Variable) bool {
	_, column := split(name)
	return column == v.Name && len(matching(column, g.byName[strings.ToLower(column)], variableName)) > 1
}

// takesAll reports whether the block may need every column of a table's *.
func (b *block) takesAll(name *ast.TableName) bool {
	isStar := func(it ast.Item) bool {
		_, star := it.Expr.(*ast.Star)
		return star
	}
	return len(name.Alias.Columns) > 0 || slices.ContainsFunc(b.syntax.Items, isStar) || hasNaturalJoin(b.syntax.From) || b.hidesParts()
}

func hasNaturalJoin(t ast.Table) bool {
	join, ok := t.(*ast.Join)
	return ok && (join.Natural || hasNaturalJoin(join.Left) || hasNaturalJoin(join.Right))
}

// root returns the node whose rows are the scan's.
func (g *gridScan) root() plan.Node {
	switch len(g.grids) {
	case 0:
		return g.node
	case 1:
		return g.grids[0].node
	default:
		return g.union
	}
}

// readGrids returns the column of an outline's variable.
func (g *gridScan) readGrids(v *grid.Variable, offset int) *plan.Column {
	own := func(part *gridScan) *plan.Column {
		for _, candidate := range part.byName[strings.ToLower(v.Name)] {
			if candidate.Name == v.Name {
				return part.read(candidate, offset)
			}
		}
		// The block's text did not show that it reads the variable.
		unnamed := invalid(offset, "%s is read only in a nested query; name it in the query on %s too", quoted(v.Name), quoted(g.dataset))
		return part.read(&grid.Variable{Name: v.Name, Type: v.Type, Unsupported: unnamed}, offset)
	}
	if len(g.grids) == 1 {
		column := own(g.grids[0])
		g.block.setOf[column] = g
		return column
	}
	column := &plan.Column{Name: v.Name, Type: v.Type, Attrs: v.Attrs, Alias: own(g.grids[0]).Alias}
	g.addToUnion(column, func(i int) plan.Expr { return own(g.grids[i]) })
	g.block.setOf[column] = g
	return column
}

// addToUnion gives the union of a set's grids a column, which each of them computes.
func (g *gridScan) addToUnion(column *plan.Column, in func(grid int) plan.Expr) {
	g.union.Out = append(g.union.Out, column)
	for i, branch := range g.union.Branches {
		items := &branch.(*plan.Project).Items
		*items = append(*items, named(column.Name, in(i)))
	}
}

func (g *gridScan) severalGrids(call string) error {
	return fault.New(fault.ErrUnsupported, "the files of %s are on %d different grids, which %s does not support here; name those of one", g.schema.Source, len(g.grids), call)
}

// gridArgs is a call's arguments in each grid of a set.
type gridArgs struct {
	args   [][]plan.Expr
	mosaic *places.Mosaic // of their places, once nearest needs it
}

// inEachGrid binds a call that needs a grid's own coordinates. If those are of a set with several grids, each uses its own.
func (s site) inEachGrid(name string, args []plan.Expr, bind func(site, []plan.Expr) (plan.Expr, error)) (plan.Expr, error) {
	columns := plan.ColumnsOf(args...)
	if len(columns) == 0 {
		return bind(s, args)
	}
	g := s.setOf[columns[0]]
	if g == nil || len(g.grids) == 1 {
		return bind(s, args)
	}
	if g.block != s.block || slices.ContainsFunc(columns, func(c *plan.Column) bool { return s.setOf[c] != g }) {
		return nil, g.severalGrids(name)
	}
	s.inGrids = new(gridArgs)
	for _, branch := range g.union.Branches {
		own := map[*plan.Column]plan.Expr{}
		for i, item := range branch.(*plan.Project).Items {
			own[g.union.Out[i]] = item.Expr
		}
		s.inGrids.args = append(s.inGrids.args, plan.Operands(plan.Substitute(&plan.Logic{Args: args}, own)))
	}
	bound := make([]plan.Expr, len(g.grids))
	for i, branch := range g.union.Branches {
		var err error
		s.visible = &namespace{relation: &columnList{}, node: branch.(*plan.Project).Input}
		if bound[i], err = bind(s, s.inGrids.args[i]); err != nil {
			return nil, err
		}
	}
	column := named(name, bound[0]).Column
	g.addToUnion(column, func(i int) plan.Expr { return bound[i] })
	return column, nil
}

// asGrid returns the entry of a set as that of the one grid that its largest table is, with all of its columns.
func (b *binder) asGrid(entry catalog.Entry) (_ catalog.Entry, err error) {
	if entry, err = entry.Open(b.ctx, b.state.Session, grid.Need{}); err != nil || entry.Dataset == nil || entry.Dataset.Arrange == nil {
		return entry, err
	}
	largest := entry.Table
	for _, t := range entry.Dataset.Tables {
		if entry.Table == nil && (largest == nil || t.Outranks(largest)) {
			largest = t
		}
	}
	if largest == nil {
		return entry, nil
	}
	grids, err := entry.Dataset.Arrange(b.ctx, b.state.Session, largest, largest.Columns)
	if err != nil {
		return entry, err
	}
	if len(grids) > 1 {
		return entry, fault.New(fault.ErrUnsupported, "the files of %s are on %d different grids; name those of one", entry.Dataset.Source, len(grids))
	}
	return catalog.Entry{Name: entry.Name, Dataset: grids[0], Table: grids[0].Tables[0]}, nil
}
