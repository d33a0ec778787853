package parser

import (
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// operand rewrites what stands between two operators.
func (r *rewriter) operand() {
	switch t := r.peek(); t.kind {
	case numberToken:
		r.literal(ast.NumberLiteral, t.text)
	case stringToken:
		r.literal(ast.StringLiteral, t.text)
	case paramToken:
		param := &ast.Param{Pos: r.next().pos(), Name: t.text}
		if number, err := strconv.Atoi(t.text); err == nil {
			param.Number, param.Name = number, ""
		}
		r.place(param, "")
	case wordToken:
		r.wordOperand(t)
	case quotedToken:
		r.nameOrCall()
	default:
		r.symbolOperand(t)
	}
}

// literal writes a constant in place of the next token.
func (r *rewriter) literal(kind ast.LiteralKind, text string) {
	r.place(&ast.Literal{Pos: r.next().pos(), Kind: kind, Text: text}, "")
}

// prefix writes ‹operator›(operand), where the operand runs up to an operator looser than reach.
func (r *rewriter) prefix(reach level) {
	t := r.next()
	r.call(&ast.Call{Pos: t.pos(), Name: t.key}, func() { r.chain(reach) })
}

func (r *rewriter) symbolOperand(t *token) {
	switch t.key {
	case "-", "+":
		r.prefix(castLevel)
	case "~":
		r.prefix(addLevel)
	case "(":
		if t.opensQuery {
			r.subquery(&ast.Subquery{Pos: t.pos()})
			return
		}
		r.write("(")
		r.arguments()
		r.write(")")
	case "[":
		r.reject("a list")
	case "{":
		r.reject("a struct")
	case "@":
		r.reject("the operator @")
	default:
		r.require(false)
	}
}

func (r *rewriter) subquery(node *ast.Subquery) {
	r.call(node, func() { node.Query = r.enclosedQuery() })
}

func (r *rewriter) wordOperand(t *token) {
	switch after := r.ahead(1); {
	case t.key == "null":
		r.literal(ast.NullLiteral, "")
	case t.key == "true", t.key == "false":
		r.literal(ast.BoolLiteral, t.key)
	case t.key == "not":
		r.prefix(isLevel)
	case t.key == "case":
		r.caseExpression()
	case t.key == "exists" && after.key == "(":
		r.subquery(&ast.Subquery{Pos: r.next().pos(), Exists: true})
	case t.key == "cast", t.key == "try_cast" && after.key == "(":
		r.cast()
	case r.seesInterval():
		r.interval()
	case r.seesTypedLiteral():
		r.call(&ast.Cast{Pos: t.pos(), To: r.typeName()}, func() {
			r.require(r.peek().kind == stringToken)
			r.operand()
		})
	case isClock(t.key) && after.key != "(" && after.key != ".":
		r.place(&ast.Call{Pos: r.next().pos(), Name: t.key}, "")
	default:
		r.nameOrCall()
	}
}

func isClock(word string) bool { return word == "current_date" || word == "current_timestamp" }

func (r *rewriter) nameOrCall() {
	t := r.peek()
	if r.ahead(1).key == "(" && (t.isName() || r.seesAny("left", "right")) {
		r.function()
		return
	}
	name := &ast.Name{Pos: t.pos(), Parts: r.qualified(r.name())}
	switch {
	case r.sees("("):
		r.fail(unsupported(name.Pos, "a function name with a qualifier"))
	case r.sees(".", "*"):
		r.fail(unsupported(name.Pos, "table.* inside an expression"))
	case len(name.Parts) > 3:
		r.fail(unsupported(name.Pos, "a column name with more than two qualifiers"))
	}
	r.place(name, "")
}

// caseExpression writes ‹case›(CASE … END); the placeholder only keeps the position.
func (r *rewriter) caseExpression() {
	keyword := func(word string) {
		r.expect(word)
		r.write(word)
	}
	r.call(&ast.Case{Pos: r.peek().pos()}, func() {
		keyword("case")
		if !r.sees("when") {
			r.expression()
		}
		for more := true; more; more = r.sees("when") {
			keyword("when")
			r.expression()
			keyword("then")
			r.expression()
		}
		if r.sees("else") {
			keyword("else")
			r.expression()
		}
		keyword("end")
	})
}

func (r *rewriter) cast() {
	t := r.next()
	cast := &ast.Cast{Pos: t.pos(), Try: t.key == "try_cast"}
	r.expect("(")
	r.call(cast, r.expression)
	r.expect("as")
	cast.To = r.typeName()
	r.expect(")")
}

// seesInterval tells the keyword INTERVAL from a column of that name.
func (c *cursor) seesInterval() bool {
	if !c.sees("interval") {
		return false
	}
	switch value := c.ahead(1); value.kind {
	case stringToken, numberToken, paramToken:
		return true
	default:
		return value.key == "(" || value.key == "-" && c.ahead(2).kind == numberToken && intervalUnit(c.ahead(3).key) != ""
	}
}

func (r *rewriter) interval() {
	interval := &ast.Interval{Pos: r.next().pos()}
	needsUnit := r.peek().kind != stringToken && r.peek().kind != paramToken
	r.call(interval, r.operand)
	interval.Unit = intervalUnit(r.peek().key)
	if needsUnit || interval.Unit != "" {
		r.take(interval.Unit != "")
	}
	if r.sees("to") {
		r.reject("an interval with a range of units")
	}
}

// intervalUnit returns the singular of a unit of time, or "" for any other word.
func intervalUnit(word string) string {
	switch unit := strings.TrimSuffix(word, "s"); unit {
	case "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year",
		"decade", "century", "millennium":
		return unit
	case "centurie":
		return "century"
	case "millennia":
		return "millennium"
	}
	return ""
}
