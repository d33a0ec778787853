package parser

import (
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// operand rewrites what stands between two operators.
func (r *rewriter) operand() {
	switch t := r.peek(); t.Kind {
	case lex.Number:
		r.literal(ast.NumberLiteral, t.Text)
	case lex.String:
		r.literal(ast.StringLiteral, t.Text)
	case lex.Param:
		param := &ast.Param{Pos: r.next().pos(), Name: t.Text}
		if number, err := strconv.Atoi(t.Text); err == nil {
			param.Number, param.Name = number, ""
		}
		r.leaf(param)
	case lex.Word:
		r.wordOperand(t)
	case lex.Quoted:
		r.nameOrCall()
	default:
		r.symbolOperand(t)
	}
}

// literal writes a constant in place of the next token.
func (r *rewriter) literal(kind ast.LiteralKind, text string) {
	r.leaf(&ast.Literal{Pos: r.next().pos(), Kind: kind, Text: text})
}

// prefix writes ‹operator›(operand), where the operand runs up to an operator looser than reach.
func (r *rewriter) prefix(reach level) {
	t := r.next()
	call := &ast.Call{Pos: t.pos(), Name: t.Key}
	r.carry(call, onto(&call.Args), func() { r.chain(reach) })
}

func (r *rewriter) symbolOperand(t *token) {
	switch t.Key {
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
		r.list()
	case "*":
		r.require(r.sees("*", "columns"))
		r.columns()
	case "{":
		r.reject("a struct")
	case "@":
		r.reject("the operator @")
	default:
		r.require(false)
	}
}

func (r *rewriter) subquery(node *ast.Subquery) {
	r.carry(node, into(&node.Query), func() { r.enclosedQuery() })
}

func (r *rewriter) wordOperand(t *token) {
	switch after := r.ahead(1); {
	case t.Key == "null":
		r.literal(ast.NullLiteral, "")
	case t.Key == "true", t.Key == "false":
		r.literal(ast.BoolLiteral, t.Key)
	case t.Key == "not":
		r.prefix(isLevel)
	case t.Key == "case":
		r.caseExpression()
	case t.Key == "exists" && after.Key == "(":
		r.subquery(&ast.Subquery{Pos: r.next().pos(), Exists: true})
	case t.Key == "cast", t.Key == "try_cast" && after.Key == "(":
		r.cast()
	case r.sees("columns", "("):
		r.columns()
	case r.sees("array", "["):
		r.next()
		r.list()
	case r.seesInterval():
		r.interval()
	case r.seesTypedLiteral():
		cast := &ast.Cast{Pos: t.pos(), To: r.typeName()}
		r.carry(cast, into(&cast.Expr), func() {
			r.require(r.peek().Kind == lex.String)
			r.operand()
		})
	case isClock(t.Key) && after.Key != "(" && after.Key != ".":
		r.leaf(&ast.Call{Pos: r.next().pos(), Name: t.Key})
	default:
		r.nameOrCall()
	}
}

func isClock(word string) bool { return word == "current_date" || word == "current_timestamp" }

func (r *rewriter) nameOrCall() {
	t := r.peek()
	if r.ahead(1).Key == "(" && (t.isName() || r.seesAny("left", "right")) {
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
	r.leaf(name)
}

// caseExpression writes ‹case›(CASE … END); the placeholder only keeps the position.
func (r *rewriter) caseExpression() {
	keyword := func(word string) {
		r.expect(word)
		r.write(word)
	}
	node := &ast.Case{Pos: r.peek().pos()}
	take := func(child ast.Node) {
		arms := child.(*ast.Case)
		node.Operand, node.Whens, node.Else = arms.Operand, arms.Whens, arms.Else
	}
	r.carry(node, take, func() {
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
	cast := &ast.Cast{Pos: t.pos(), Try: t.Key == "try_cast"}
	r.expect("(")
	r.carry(cast, into(&cast.Expr), r.expression)
	r.expect("as")
	cast.To = r.typeName()
	r.expect(")")
}

// seesInterval tells the keyword INTERVAL from a column of that name.
func (c *cursor) seesInterval() bool {
	if !c.sees("interval") {
		return false
	}
	switch value := c.ahead(1); value.Kind {
	case lex.String, lex.Number, lex.Param:
		return true
	default:
		return value.Key == "(" || value.Key == "-" && c.ahead(2).Kind == lex.Number && intervalUnit(c.ahead(3).Key) != ""
	}
}

func (r *rewriter) interval() {
	interval := &ast.Interval{Pos: r.next().pos()}
	needsUnit := r.peek().Kind != lex.String && r.peek().Kind != lex.Param
	r.carry(interval, into(&interval.Value), r.operand)
	interval.Unit = intervalUnit(r.peek().Key)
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
