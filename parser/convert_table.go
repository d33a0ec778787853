package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/ravelsql/ravel/internal/base/limits"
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
	// A chain of joins is not nesting to its user, and the rewriter has counted the tables of each FROM.
	defer func() { c.joins-- }()
	if c.joins++; c.joins > 4*limits.Nesting {
		c.fail(tooDeep(c.pos))
		return nil
	}
	left, right := c.table(node.Left), c.table(node.Right)
	if c.err != nil {
		return nil
	}
	if node.On == nil { // a comma
		return &ast.Join{Pos: ast.Pos(right.Offset()), Left: left, Right: right}
	}
	join, ok := c.node(node.On.Expr).(*ast.Join)
	if !ok {
		c.unexpected(node)
		return nil
	}
	join.Left, join.Right = left, right
	return join
}

func (c *converter) tableSource(node *tidb.TableSource) (table ast.Table) {
	switch source := node.Source.(type) {
	case *tidb.TableName:
		table, _ = c.note(source.Name).node.(ast.Table)
	case *tidb.SelectStmt: // see carryTable
		table, _ = c.node(source.Fields.Fields[0].Expr).(ast.Table)
	default:
		c.unexpected(node)
	}
	return table
}
