package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// needsOfSet returns ever more of a set's files, up to all, for the block to try in turn.
func (b *block) needsOfSet(entry catalog.Entry, name *ast.TableName) (needs []grid.Need) {
	if b.state.Off.Has(shortcut.LazyFiles) || b.syntax.Sample != nil || hasSample(b.syntax.From) {
		return []grid.Need{{}}
	}
	var files *grid.Selection
	settled := true // by the choice of files alone
	for _, cond := range conjunctsOf(b.syntax.Where) {
		selected, ok := b.selectFiles(entry, name, cond)
		files, settled = grid.Intersect(files, selected), settled && ok
	}
	if settled && b.syntax.From == name && !b.hidesParts() {
		if rows := b.anyRows(); rows > 0 {
			needs = append(needs, grid.Need{Files: files, Rows: rows})
		}
	}
	return append(needs, grid.Need{Files: files}, grid.Need{})
}

func conjunctsOf(e ast.Expr) (all []ast.Expr) {
	switch logic, ok := e.(*ast.Logic); {
	case e == nil:
	case ok && !logic.Or:
		for _, arg := range logic.Args {
			all = append(all, conjunctsOf(arg)...)
		}
	default:
		all = append(all, e)
	}
	return all
}

// selectFiles returns the files that pass a condition of WHERE, if it reads only what their paths
// give. Whatever is wrong with the condition shows when it is bound again, as a part of the block.
func (b *block) selectFiles(entry catalog.Entry, name *ast.TableName, cond ast.Expr) (_ *grid.Selection, ok bool) {
	if len(name.Alias.Columns) > 0 || isPadded(b.syntax.From, name) || subqueriesIn(cond) != nil {
		return grid.Everything, false
	}
	probe, files := b.newBlock(env{}), entry.Dataset.Set.Files()
	scan := probe.gridScan(catalog.Entry{Name: entry.Name, Dataset: files, Table: files.Tables[0]}, name)
	probe.from, _ = aliased(scan.node, table{relation: scan, name: entry.Name}, name.Alias, name.Offset())
	if slices.ContainsFunc(namesIn(cond), func(column *ast.Name) bool { return len(probe.from.lookup(column)) != 1 }) {
		return grid.Everything, false
	}
	bound, err := probe.in("WHERE", 0).filterCondition(cond)
	if err != nil || plan.IsVolatile(bound) || scan.finish() != nil {
		return grid.Everything, false
	}
	selected, err := axes.Select(b.ctx, b.state.Session, scan.node, bound)
	if err != nil {
		return grid.Everything, false
	}
	return selected, true
}

// isPadded reports whether WHERE cannot choose among a table's rows before a join does, as when that may put NULLs in their place.
func isPadded(t ast.Table, name *ast.TableName) bool {
	join, ok := t.(*ast.Join)
	if !ok {
		return false
	}
	return isPadded(join.Left, name) || isPadded(join.Right, name) ||
		(join.Kind == ast.RightJoin || join.Kind == ast.FullJoin) && hasTable(join.Left, name) ||
		(join.Kind != ast.InnerJoin && join.Kind != ast.RightJoin || join.AsOf) && hasTable(join.Right, name)
}

func hasTable(t ast.Table, name *ast.TableName) bool {
	join, ok := t.(*ast.Join)
	return t == name || ok && (hasTable(join.Left, name) || hasTable(join.Right, name))
}

// anyRows returns the block's LIMIT if each row of its result is one row of its table, in no order, and otherwise 0.
func (b *block) anyRows() int64 {
	s, q := b.syntax, b.whole
	if q == nil || q.Skip != nil || q.OrderBy != nil || q.OrderByAll != nil ||
		s.Distinct || s.DistinctOn != nil || s.GroupBy != nil || s.GroupByAll || s.Having != nil || s.Qualify != nil || s.Sample != nil {
		return 0
	}
	for _, it := range s.Items {
		for _, part := range partsOf(it.Expr) {
			if call, ok := part.(*ast.Call); ok && (call.Over != nil || isAggregate(call.Name) || call.Name == "unnest" || slices.Contains(boundHere(), call.Name)) {
				return 0
			}
		}
		if subqueriesIn(it.Expr) != nil {
			return 0
		}
	}
	rows, err := b.rowCount(q.Limit, "LIMIT", plan.NoLimit)
	if err != nil || rows == plan.NoLimit {
		return 0
	}
	return max(rows, 1)
}
