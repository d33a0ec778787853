package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// table converts a FROM clause or a part of one. It returns nil for a SELECT without FROM.
func (c *converter) table(node tidb.ResultSetNode) ast.Table {
	switch node := node.(type) {
	case *tidb.Join:
		if node.Right == nil {
			return c.table(node.Left)
		}
		return c.join(node)
	case *tidb.TableSource:
		return c.tableSource(node)
	}
	c.unexpected(node)
	return nil
}

func (c *converter) join(node *tidb.Join) ast.Table {
	defer c.ascend(1)
	if !c.descend(1) {
		return nil
	}
	left, right := c.table(node.Left), c.table(node.Right)
	if c.err != nil {
		return nil
	}
	if node.On == nil { // a comma
		return &ast.Join{Pos: ast.Pos(right.Offset()), Left: left, Right: right}
	}
	note, condition := c.placeholder(node.On.Expr)
	join, ok := note.(*ast.Join)
	if !ok {
		c.unexpected(node)
		return nil
	}
	join.Left, join.Right = left, right
	if len(condition) > 0 {
		join.On = c.expr(condition[0])
	}
	return join
}

func (c *converter) tableSource(node *tidb.TableSource) ast.Table {
	if name, ok := node.Source.(*tidb.TableName); ok {
		table, _ := c.note(name.Name).(ast.Table)
		return table
	}
	switch note := c.note(node.AsName).(type) {
	case *ast.Derived:
		note.Query = c.query(node.Source)
		return note
	case *ast.TableCall:
		if holder, ok := node.Source.(*tidb.SelectStmt); ok {
			_, arguments := c.placeholder(holder.Fields.Fields[0].Expr)
			note.Args = c.arguments(arguments)
			return note
		}
	}
	c.unexpected(node)
	return nil
}
