package parser

import (
	"slices"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// expr converts an expression, or nil to nil.
func (c *converter) expr(node tidb.ExprNode) ast.Expr {
	if enclosed, ok := node.(*tidb.ParenthesesExpr); ok {
		return c.expr(enclosed.Expr)
	}
	defer c.ascend(1)
	if !c.descend(1) || node == nil {
		return nil
	}
	if left, right, ok := carried(node); ok {
		return c.operation(left, right)
	}
	switch node := node.(type) {
	case *tidb.BinaryOperationExpr:
		return c.logic(node)
	case *tidb.RowExpr:
		items := c.arguments(node.Values)
		return &ast.Row{Pos: c.startOf(items[0]), Items: items}
	}
	return c.operand(node)
}

func (c *converter) startOf(node ast.Expr) ast.Pos {
	if node == nil {
		return c.pos
	}
	return ast.Pos(node.Offset())
}

// operand completes the note of a placeholder with its arguments.
func (c *converter) operand(node tidb.ExprNode) ast.Expr {
	note, arguments := c.placeholder(node)
	switch note := note.(type) {
	case *ast.Name, *ast.Star, *ast.Literal, *ast.Param:
	case *ast.Call:
		note.Args = c.arguments(arguments)
	case reversedCall:
		note.Args = c.arguments(arguments)
		slices.Reverse(note.Args)
		return note.Call
	case *ast.Cast:
		note.Expr = c.expr(arguments[0])
	case *ast.Interval:
		note.Value = c.expr(arguments[0])
	case *ast.Subquery:
		c.arguments(arguments)
	case *ast.Case:
		c.caseArms(note, arguments[0])
	default:
		c.unexpected(node)
	}
	expr, _ := note.(ast.Expr)
	return expr
}

// arguments returns the plain arguments of a placeholder, and puts the clauses among them in their places.
func (c *converter) arguments(nodes []tidb.ExprNode) []ast.Expr {
	var plain []ast.Expr
	for _, node := range nodes {
		if subquery, ok := node.(*tidb.SubqueryExpr); ok {
			c.query(subquery.Query)
			continue
		}
		switch note, inner := c.placeholder(node); note := note.(type) {
		case *ast.Expr:
			*note = c.expr(inner[0])
		case *sortKey:
			note.order.Expr = c.expr(inner[0])
			*note.list = append(*note.list, note.order)
		case *literals:
			plain = append(plain, *note...)
		case *ast.Window:
			note.PartitionBy = c.arguments(inner)
		default:
			plain = append(plain, c.expr(node))
		}
	}
	return plain
}

func (c *converter) caseArms(result *ast.Case, node tidb.ExprNode) {
	arms, ok := node.(*tidb.CaseExpr)
	if !ok {
		c.unexpected(node)
		return
	}
	result.Operand = c.expr(arms.Value)
	for _, arm := range arms.WhenClauses {
		result.Whens = append(result.Whens, ast.When{Cond: c.expr(arm.Expr), Then: c.expr(arm.Result)})
	}
	result.Else = c.expr(arms.ElseClause)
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

	logic := &ast.Logic{Or: chain.Op == opcode.LogicOr, Args: c.arguments(terms)}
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
	note, inner := c.placeholder(right)
	op, postfix := note.(*operator)
	operands := append([]tidb.ExprNode{left}, inner...)
	if !postfix {
		first, middle, _ := carried(left)
		note, inner = c.placeholder(middle)
		op, _ = note.(*operator)
		operands = slices.Concat([]tidb.ExprNode{first}, inner, []tidb.ExprNode{right})
	}
	if op == nil {
		c.unexpected(left)
		return nil
	}
	if op.node != nil {
		c.pos = ast.Pos(op.node.Offset())
	}
	args := c.arguments(operands)
	if c.err != nil {
		return nil
	}
	return op.apply(args)
}

func (op *operator) apply(args []ast.Expr) ast.Expr {
	switch node := op.node.(type) {
	case *ast.Call:
		node.Args = args
	case *ast.Cast:
		node.Expr = args[0]
	case *ast.Between:
		node.Expr, node.Low, node.High = args[0], args[1], args[2]
	case *ast.In:
		node.Expr = args[0]
		if node.Query == nil {
			node.List = args[1:]
		}
	case nil:
		addEscape(args[0], args[1])
		return args[0]
	}
	if op.negated {
		return &ast.Call{Pos: ast.Pos(op.node.Offset()), Name: "not", Args: []ast.Expr{op.node}}
	}
	return op.node
}

// addEscape gives a LIKE, which may be under a NOT, its third argument.
func addEscape(match, escape ast.Expr) {
	if call, ok := match.(*ast.Call); ok && call.Name == "not" {
		addEscape(call.Args[0], escape)
	} else if ok {
		call.Args = append(call.Args, escape)
	}
}
