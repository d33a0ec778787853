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
	notes []any
	pos   ast.Pos // of the last node with a position
	depth int
	err   error
}

func (c *converter) note(placeholder tidb.CIStr) any {
	index, err := strconv.Atoi(strings.TrimPrefix(placeholder.O, placeholderPrefix))
	if err != nil {
		c.fail(unsupported(c.pos, placeholder.O))
		return nil
	}
	note := c.notes[index]
	if node, ok := note.(interface{ Offset() int }); ok {
		c.pos = ast.Pos(node.Offset())
	}
	return note
}

// placeholder returns the note and the arguments of a placeholder, or nil for any other node.
func (c *converter) placeholder(node tidb.ExprNode) (note any, arguments []tidb.ExprNode) {
	switch node := node.(type) {
	case *tidb.ColumnNameExpr:
		return c.note(node.Name.Name), nil
	case *tidb.FuncCallExpr:
		if node.FnName.L != tidb.Concat {
			return c.note(node.FnName), node.Args
		}
	}
	return nil, nil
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
