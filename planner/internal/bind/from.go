package bind

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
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
			from, err = aliased(node, table{relation: relationOf(t.Query, node)}, t.Alias, t.Offset())
		}
	case *ast.TableCall:
		uses := b.scope.StandIns.Uses()
		if slices.Contains(gridFunctions(), t.Name) && b.scope.TableMacros[t.Name] == nil {
			from, err = b.gridCall(t)
		} else if node, err = b.tableCall(t); err == nil {
			from, err = aliased(node, table{relation: listOf(node.Columns()), name: t.Name}, t.Alias, t.Offset())
		}
		err = b.scope.StandIns.Judge(err, uses)
	case *ast.Sampled:
		if from, err = b.table(t.Source); err == nil {
			b.sampled(from, t.Sample)
		}
	default:
		from, err = b.reshaped(t)
	}
	return from, fault.At(t.Offset(), err)
}

func (b *block) tableCall(call *ast.TableCall) (plan.Node, error) {
	switch macro := b.scope.TableMacros[call.Name]; {
	case macro != nil:
		return b.tableMacro(call, macro)
	case call.Name == "unnest":
		return b.unnestTable(call)
	case call.Name == "range" || call.Name == "generate_series":
		return b.series(call)
	case b.scope.Macros[call.Name] != nil:
		return nil, fault.New(fault.ErrQuery, "%s is a macro for a value; one for a table is made with AS TABLE", call.Name)
	case function.TableInDuckDB(call.Name):
		return nil, fault.New(fault.ErrUnsupported, "the table function %s is not supported", call.Name)
	}
	known := slices.AppendSeq(append(gridFunctions(), "range", "generate_series", "unnest"), maps.Keys(b.scope.TableMacros))
	return nil, fault.New(fault.ErrQuery, "table function %q does not exist%s", call.Name, cmp.Or(suggest.Hint(call.Name, known), "; to read a file, write FROM 'path'"))
}

// reshaped binds a table that is made of another's columns.
func (b *block) reshaped(t ast.Table) (_ *namespace, err error) {
	defer b.ascend()
	if err := b.descend(queryWork); err != nil {
		return nil, err
	}
	var node plan.Node
	var alias ast.Alias
	switch t := t.(type) {
	case *ast.Pivot:
		node, err = b.pivot(t)
		alias = t.Alias
	case *ast.Unpivot:
		node, err = b.unpivot(t)
		alias = t.Alias
	case *ast.Summarize:
		node, err = b.summarize(t)
	case *ast.Describe:
		node, err = b.described(t)
	}
	if err != nil {
		return nil, err
	}
	return aliased(node, table{relation: listOf(node.Columns())}, alias, t.Offset())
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
	} else if b.isInformation(name) {
		entry.Name = name.Parts[1]
		node, err = b.information(name)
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
	entry, err := b.lookUp(name)
	if errors.Is(err, fault.ErrUnknownTable) && len(name.Parts) == 1 {
		if hint := suggest.Hint(name.Parts[0], b.cteNames()); hint != "" {
			return entry, fault.At(name.Offset(), fault.New(fault.ErrUnknownTable, "table %q does not exist%s", name.Parts[0], hint))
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
