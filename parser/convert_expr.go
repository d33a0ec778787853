package parser

import (
	"slices"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// expr converts an expression, or nil to nil.
func (c *converter) expr(node tidb.ExprNode) ast.Expr {
	expr, _ := c.node(node).(ast.Expr)
	return expr
}

// operands converts the children of a node that TiDB has made.
func (c *converter) operands(nodes []tidb.ExprNode) []ast.Expr {
	defer c.ascend(1)
	c.descend(1)
	operands := make([]ast.Expr, len(nodes))
	for i, node := range nodes {
		operands[i] = c.expr(node)
	}
	return operands
}

func (c *converter) startOf(node ast.Expr) ast.Pos {
	if node == nil {
		return c.pos
	}
	return ast.Pos(node.Offset())
}

func (c *converter) caseArms(arms *tidb.CaseExpr) *ast.Case {
	result := &ast.Case{Operand: c.expr(arms.Value)}
	for _, arm := range arms.WhenClauses {
		result.Whens = append(result.Whens, ast.When{Cond: c.expr(arm.Expr), Then: c.expr(arm.Result)})
	}
	result.Else = c.expr(arms.ElseClause)
	return result
}

// logic flattens a chain of AND or of OR, without recursion along it.
func (c *converter) logic(chain *tidb.BinaryOperationExpr) ast.Expr {
	terms := []tidb.ExprNode{chain.R}
	for {
		left, ok := chain.L.(*tidb.BinaryOperationExpr)
		if !ok || left.Op != chain.Op {
			break
		}
		terms, chain = append(terms, left.R), left
	}
	terms = append(terms, chain.L)
	slices.Reverse(terms)

	logic := &ast.Logic{Or: chain.Op == opcode.LogicOr, Args: c.operands(terms)}
	logic.Pos = c.startOf(logic.Args[0])
	return logic
}

// carried returns the two sides of a carrier; see operator.
func carried(node tidb.ExprNode) (left, right tidb.ExprNode, ok bool) {
	switch node := node.(type) {
	case *tidb.BinaryOperationExpr:
		return node.L, node.R, node.Op != opcode.LogicAnd && node.Op != opcode.LogicOr
	case *tidb.FuncCallExpr:
		if node.FnName.L == tidb.Concat { // as TiDB reads ||
			return node.Args[0], node.Args[1], true
		}
	}
	return nil, nil, false
}

// operation converts (operand, operator) or ((operand, operator), operand).
func (c *converter) operation(left, right tidb.ExprNode) ast.Expr {
	n, inner := c.placeholder(right)
	op, postfix := n.node.(*operator)
	operands := []tidb.ExprNode{left}
	if !postfix {
		first, middle, _ := carried(left)
		n, inner = c.placeholder(middle)
		op, _ = n.node.(*operator)
		operands = []tidb.ExprNode{first, right}
	}
	if op == nil {
		c.unexpected(left)
		return nil
	}
	sides := c.operands(operands)
	c.descend(1)
	c.complete(n, inner...)
	c.ascend(1)
	if c.err != nil {
		return nil
	}
	return op.apply(sides)
}
