package bind

import (
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// described binds DESCRIBE as a table.
func (b *block) described(d *ast.Describe) (plan.Node, error) {
	query := d.Query
	if query == nil {
		cte, err := b.cte(d.Table)
		if err != nil {
			return nil, err
		}
		if cte == nil && !b.isInformation(d.Table) {
			entry, err := b.resolve(d.Table)
			if err == nil {
				entry, err = entry.Open(b.ctx, b.state.Session, grid.Need{Shapes: true})
			}
			if err != nil {
				return nil, err
			}
			if entry.View == nil {
				return catalog.DescribeVariables(entry.Variables()), nil
			}
		}
		query = ast.SelectAll(d.Table)
	}
	node, err := b.query(query, b.env)
	if err != nil {
		return nil, err
	}
	return catalog.DescribeColumns(node.Columns()), nil
}

// relationOf returns the relation of a subquery. That of DESCRIBE also answers to DuckDB's names for its columns.
func relationOf(q *ast.Query, node plan.Node) *columnList {
	list := listOf(node.Columns())
	if body, ok := q.Body.(*ast.Select); ok {
		if _, ok := body.From.(*ast.Describe); ok {
			for i, name := range []string{"column_name", "column_type"} {
				list.byName[name] = []field{{name: name, expr: list.fields[i].expr}}
			}
		}
	}
	return list
}

// isInformation reports whether a name is in information_schema, unless the user has something of that name.
func (b *binder) isInformation(name *ast.TableName) bool {
	return len(name.Parts) == 2 && strings.EqualFold(name.Parts[0], "information_schema") && catalog.Match(name.Parts[0], b.scope.Names()) == nil
}

// information binds information_schema.tables or information_schema.columns.
func (b *block) information(name *ast.TableName) (plan.Node, error) {
	which := strings.ToLower(name.Parts[1])
	if which != "tables" && which != "columns" {
		return nil, fault.New(fault.ErrUnsupported, "information_schema.%s is not supported; there are tables and columns", which)
	}
	if b.scope.Splitting {
		return nil, fault.New(fault.ErrUnsupported, "the query cannot be split into tasks: it reads information_schema")
	}
	tables := catalog.NewListing("table_catalog", "table_schema", "table_name", "table_type")
	columns := catalog.NewListing("table_catalog", "table_schema", "table_name", "column_name", "ordinal_position", "column_default", "is_nullable", "data_type", "units")
	columns.Out[4].Type = types.Of(types.Int64)
	for _, table := range b.scope.Names() {
		kind := "BASE TABLE"
		if b.scope.Views[table] != nil {
			kind = "VIEW"
		}
		if tables.Add("memory", "main", table, kind); which == "tables" {
			continue
		}
		fields, err := b.fieldsOf(&ast.TableName{Pos: name.Pos, Parts: []string{table}})
		if err != nil { // which should not hide the others
			b.state.Warn(table + " cannot be read: " + err.Error())
		}
		for i, f := range fields {
			columns.Add("memory", "main", table, f.Name, "", "", "YES", f.Type.String(), f.Attrs.Text("units"))[4] = bigint(int64(i + 1))
		}
	}
	if which == "tables" {
		return tables.Values, nil
	}
	return columns.Values, b.ctx.Err()
}

// fieldsOf returns the columns of a view, or all the variables of a dataset.
func (b *binder) fieldsOf(name *ast.TableName) (fields []types.Field, err error) {
	entry, err := b.lookUp(name)
	if err == nil {
		entry, err = entry.Open(b.ctx, b.state.Session, grid.Need{})
	}
	if err != nil {
		return nil, err
	}
	if entry.View == nil {
		for _, v := range entry.Variables() {
			fields = append(fields, types.Field{Name: v.Name, Type: v.Type, Attrs: v.Attrs})
		}
		return fields, nil
	}
	if d := b.views[entry.View]; d != nil && d.binding { // it is the view that asks
		return nil, nil
	}
	node, err := b.view(entry, name.Offset())
	if err != nil {
		return nil, err
	}
	return plan.FieldsOf(node.Columns()), nil
}
