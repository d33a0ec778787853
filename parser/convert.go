package parser

import (
	"fmt"
	"strconv"
	"strings"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// converter makes our tree from TiDB's and from the rewriter's notes.
// It keeps the first error, after which its results mean nothing.
type converter struct {
	notes []note
	pos   ast.Pos // of the last node with a position
	depth int
	joins int // that are being converted
	err   error
}

func (c *converter) note(placeholder tidb.CIStr) note {
	index, err := strconv.Atoi(strings.TrimPrefix(placeholder.O, placeholderPrefix))
	if err != nil {
		c.fail(unsupported(c.pos, placeholder.O))
		return note{}
	}
	n := c.notes[index]
	if n.node != nil {
		c.pos = ast.Pos(n.node.Offset())
	}
	return n
}

// placeholder returns the note and the arguments of a placeholder, or an empty note for any other node.
func (c *converter) placeholder(node tidb.ExprNode) (note, []tidb.ExprNode) {
	switch node := node.(type) {
	case *tidb.ColumnNameExpr:
		return c.note(node.Name.Name), nil
	case *tidb.FuncCallExpr:
		if node.FnName.L != tidb.Concat {
			return c.note(node.FnName), node.Args
		}
	}
	return note{}, nil
}

// complete gives a note its children, and returns its node.
func (c *converter) complete(n note, children ...tidb.ExprNode) ast.Node {
	if _, isExpr := n.node.(ast.Expr); isExpr {
		defer c.ascend(1)
		c.descend(1)
	}
	for _, child := range children {
		if node := c.node(child); c.err == nil && node != nil && n.take != nil {
			n.take(node)
		}
	}
	return n.node
}

// node converts whatever is written as an expression. It returns nil for a clause.
func (c *converter) node(node tidb.ExprNode) ast.Node {
	if c.err != nil || node == nil {
		return nil
	}
	if left, right, ok := carried(node); ok {
		return c.operation(left, right)
	}
	switch node := node.(type) {
	case *tidb.ParenthesesExpr:
		return c.node(node.Expr)
	case *tidb.SubqueryExpr:
		if holder, ok := node.Query.(*tidb.SelectStmt); ok && holder.Having == nil { // see childTable
			return c.table(holder.From.TableRefs)
		}
		return c.query(node.Query)
	case *tidb.BinaryOperationExpr:
		return c.logic(node)
	case *tidb.RowExpr:
		items := c.operands(node.Values)
		return &ast.Row{Pos: c.startOf(items[0]), Items: items}
	case *tidb.CaseExpr:
		return c.caseArms(node)
	case *tidb.ColumnNameExpr, *tidb.FuncCallExpr:
		n, children := c.placeholder(node)
		return c.complete(n, children...)
	}
	c.unexpected(node)
	return nil
}

func (c *converter) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// unexpected refuses a node that has no counterpart in our tree.
func (c *converter) unexpected(node tidb.Node) {
	c.fail(unsupported(c.pos, fmt.Sprintf("this construct (%T)", node)))
}

// descend goes down by some levels of our tree, and reports whether to go on; ascend undoes it.
func (c *converter) descend(levels int) bool {
	if c.depth += levels; c.depth > limits.Nesting {
		c.fail(tooDeep(c.pos))
	}
	return c.err == nil
}

func (c *converter) ascend(levels int) { c.depth -= levels }
