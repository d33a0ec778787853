package bind

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"slices"
)

// table binds a FROM clause, or a part of one.
func (b *block) table(t ast.Table) (from *namespace, err error) {
	var node plan.Node
	switch t := t.(type) {
	case *ast.Join:
		from, err = b.join(t)
	case *ast.TableName:
		from, err = b.tableName(t)
	case *ast.Derived:
		if node, err = b.query(t.Query, b.env); err == nil {
			from, err = aliased(node, table{relation: listOf(node.Columns())}, t.Alias, t.Offset())
		}
	case *ast.TableCall:
		if slices.Contains(gridFunctions(), t.Name) {
			from, err = b.gridCall(t)
		} else if node, err = b.series(t); err == nil {
			from, err = aliased(node, table{relation: listOf(node.Columns()), name: t.Name}, t.Alias, t.Offset())
		}
	}
	return from, fault.At(t.Offset(), err)
}

func (b *block) tableName(name *ast.TableName) (*namespace, error) {
	cte, err := b.cte(name)
	if err != nil {
		return nil, err
	}
	var node plan.Node
	var entry catalog.Entry
	if cte != nil {
		entry.Name = cte.name
		node, err = b.use(cte)
	} else if entry, err = b.resolve(name); entry.View != nil {
		node, err = b.view(entry, name.Offset())
	}
	switch {
	case err != nil:
		return nil, err
	case node != nil:
		return aliased(node, table{relation: listOf(node.Columns()), name: entry.Name}, name.Alias, name.Offset())
	}
	scan, entry, err := b.newScan(entry, name)
	if err != nil {
		return nil, err
	}
	t := table{relation: scan, name: entry.Name}
	if entry.Table != nil {
		t.name, t.dataset = entry.Table.Name, entry.Name
	}
	return aliased(scan.root(), t, name.Alias, name.Offset())
}

// resolve looks a table up in the catalog, which cannot suggest the query's CTEs.
func (b *block) resolve(name *ast.TableName) (catalog.Entry, error) {
	entry, err := b.scope.Resolve(b.ctx, name)
	if err != nil && len(name.Parts) == 1 {
		if hint := suggest.Hint(name.Parts[0], b.cteNames()); hint != "" {
			return entry, invalid(name.Offset(), "table %q does not exist%s", name.Parts[0], hint)
		}
	}
	return entry, err
}

// aliased returns the namespace of one table, under its alias.
func aliased(node plan.Node, t table, alias ast.Alias, offset int) (*namespace, error) {
	if alias.Name != "" {
		t.name, t.dataset = alias.Name, ""
	}
	if len(alias.Columns) > 0 {
		fields, err := t.star()
		if err != nil {
			return nil, err
		}
		if len(alias.Columns) > len(fields) {
			return nil, tooManyNames(offset, t.name, len(fields), len(alias.Columns))
		}
		renamed := &columnList{}
		for i, f := range fields {
			if i < len(alias.Columns) {
				f.name = alias.Columns[i]
			}
			renamed.add(f)
		}
		t.relation = renamed
	}
	return &namespace{relation: t.relation, node: node, tables: []table{t}}, nil
}
