package parser

import (
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// list writes ‹list›(items).
func (r *rewriter) list() {
	list := &ast.List{Pos: r.next().pos()}
	r.carry(list, nil, func() {
		if !r.accept("]") {
			r.longList(&list.Items, "]")
		}
	})
}

// inList makes the operator x IN list, where the list is not in parentheses.
func (r *rewriter) inList(op *operator) {
	r.require(r.sees("[") || r.peek().Kind == lex.Param || r.peek().isName())
	r.operand()
	op.postfix = true
	op.build = func(sides []ast.Expr) ast.Expr {
		return &ast.Call{Pos: op.Pos, Name: "list_contains", Args: []ast.Expr{op.inner[0], sides[0]}}
	}
}

// seesQuantifiedList reports whether a comparison with ANY (list) or ALL (list) comes next.
func (c *cursor) seesQuantifiedList() bool {
	return isQuantifier(c.ahead(1).Key) && c.ahead(2).Key == "(" && !c.ahead(2).opensQuery
}

func (r *rewriter) quantifiedList(op *operator) {
	comparison, all := operatorName(r.next().Key), r.next().Key == "all"
	r.expect("(")
	r.argument()
	r.expect(")")
	op.postfix = true
	op.build = func(sides []ast.Expr) ast.Expr {
		return &ast.Each{Pos: op.Pos, Expr: sides[0], Operator: comparison, All: all, List: op.inner[0]}
	}
}

// subscript makes the operator [i] or [from:to], in which a bound that is left out is the first or the last.
func (r *rewriter) subscript(op *operator) {
	r.expect("[")
	op.postfix = true
	op.calls("array_extract")
	bound := func(absent bool, otherwise string) {
		if r.comma(); absent {
			r.leaf(&ast.Literal{Pos: r.peek().pos(), Kind: ast.NumberLiteral, Text: otherwise})
		} else {
			r.expression()
		}
	}
	bound(r.sees(":"), "1")
	if r.accept(":") {
		op.calls("array_slice")
		bound(r.sees("]"), "9223372036854775807")
	}
	r.expect("]")
}

// namedArgument rewrites an argument of a call, which may be name := value.
func (r *rewriter) namedArgument() {
	if after := r.ahead(1).Key; !r.peek().isLabel() || after != ":=" && after != "=>" {
		r.argument()
		return
	}
	named := &ast.Named{Pos: r.peek().pos(), Name: strings.ToLower(r.label())}
	r.next()
	r.comma()
	r.carry(named, into(&named.Value), r.expression)
}
