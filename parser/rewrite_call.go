package parser

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// function writes ‹call›(arguments, sort keys, filter, window).
func (r *rewriter) function() {
	r.refuse("ARRAY")
	t := r.next()
	call := &ast.Call{Pos: t.pos(), Name: strings.ToLower(t.Text)}
	var reversed, ordered bool // reversed: special syntax has the arguments from last to first
	take := func(arg ast.Node) {
		at := len(call.Args)
		if reversed {
			at = 0
		}
		call.Args = slices.Insert(call.Args, at, arg.(ast.Expr))
	}
	r.carry(call, take, func() {
		r.expect("(")
		switch t.Key {
		case "extract":
			r.extract(call)
		case "substring", "substr":
			r.substring(call)
		case "trim":
			reversed = r.trim(call)
		case "position":
			reversed = r.position(call)
		default:
			ordered = r.plainArguments(call)
		}
		r.expect(")")
		if ordered && r.sees("within", "group") {
			r.fail(malformed(r.peek().pos(), "a call cannot have both ORDER BY and WITHIN GROUP"))
		}
		r.callClauses(call)
	})
}

func (r *rewriter) plainArguments(call *ast.Call) (ordered bool) {
	if call.Star = !r.sees("*", "columns") && r.accept("*"); !call.Star && !r.seesAny(")", "order") {
		if call.Distinct = r.accept("distinct"); !call.Distinct {
			r.accept("all")
		}
		r.each(r.namedArgument)
	}
	r.nullTreatment(call)
	ordered = r.orderBy(&call.OrderBy)
	r.nullTreatment(call)
	return ordered
}

func (c *cursor) nullTreatment(call *ast.Call) {
	if c.accept("ignore", "nulls") {
		call.IgnoreNulls = true
	} else {
		c.accept("respect", "nulls")
	}
}

// callClauses rewrites what may follow the closing parenthesis of a call.
func (r *rewriter) callClauses(call *ast.Call) {
	if r.accept("within", "group") {
		call.WithinGroup = true
		r.expect("(")
		r.require(r.orderBy(&call.OrderBy))
		r.expect(")")
	}
	if r.accept("filter", "(") {
		r.accept("where")
		r.child(&call.Filter)
		r.expect(")")
	}
	// In lag(abs(x) IGNORE NULLS), the words are the outer call's.
	if r.sees("ignore", "nulls", "over") || r.sees("respect", "nulls", "over") {
		r.nullTreatment(call)
	}
	if r.accept("over") {
		if r.sees("(") {
			call.Over = r.window()
		} else {
			call.Over = &ast.Window{Pos: r.peek().pos(), Base: r.name()}
		}
	}
}

func (r *rewriter) extract(call *ast.Call) {
	call.Name = "date_part"
	field := r.peek()
	r.require(field.isName() || field.Kind == lex.String)
	r.literal(ast.StringLiteral, strings.ToLower(field.Text))
	r.expect("from")
	r.argument()
}

func (r *rewriter) substring(call *ast.Call) {
	call.Name = "substr"
	r.each(r.argument)
	if r.accept("from") {
		r.argument()
	} else if r.sees("for") {
		r.comma()
		r.leaf(&ast.Literal{Pos: r.peek().pos(), Kind: ast.NumberLiteral, Text: "1"})
	}
	if r.accept("for") {
		r.argument()
	}
}

// trim rewrites TRIM([side] [characters] FROM text) or TRIM([side] text [, characters]).
func (r *rewriter) trim(call *ast.Call) (reversed bool) {
	switch {
	case r.accept("leading"):
		call.Name = "ltrim"
	case r.accept("trailing"):
		call.Name = "rtrim"
	default:
		r.accept("both")
	}
	r.accept("from")
	r.each(r.argument)
	if reversed = r.accept("from"); reversed {
		r.argument()
	}
	return reversed
}

// position rewrites POSITION(part IN text) or POSITION(text, part).
func (r *rewriter) position(call *ast.Call) (reversed bool) {
	call.Name = "strpos"
	r.chain(otherLevel)
	if reversed = r.accept("in"); !reversed {
		r.expect(",")
	}
	r.argument()
	return reversed
}
