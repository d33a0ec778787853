package parser

import (
	"strings"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// level is a level of precedence in DuckDB, from loose to tight.
type level int

const (
	logicLevel    level = iota // OR, and above it AND, as in MySQL
	isLevel                    // IS
	compareLevel               // = <> < <= > >=
	matchLevel                 // BETWEEN IN LIKE ILIKE
	otherLevel                 // || & | << >>, and == as well
	addLevel                   // + -
	multiplyLevel              // * / // %
	powerLevel                 // ^ **
	castLevel                  // ::
	levelCount
)

// carrier returns the MySQL operator that stands for every operator of the level.
// MySQL ranks the operators differently, but it has enough ranks to lend one to each level.
func (l level) carrier() string {
	return [levelCount]string{"", "<=>", "|", "&", "<<", "+", "*", "^", "||"}[l]
}

// operator is the note of an operator. It is written as an operand, between two carriers or after one:
//
//	a ^ b || c   →   ‹a› ^ ‹^› ^ ‹b› << ‹||› << ‹c›
//	a IN (b, c)  →   (‹a› & ‹in›(‹b›, ‹c›))
type operator struct {
	node    ast.Expr // still without its operands; nil for ESCAPE
	negated bool
	postfix bool
}

// maxHeight keeps TiDB's recursion within the stack. The converter applies the exact limit.
const maxHeight = 32 * limits.Nesting

func (r *rewriter) expression() { r.chain(logicLevel) }

// chain rewrites operands and the operators between them, up to one that is looser than loosest.
func (r *rewriter) chain(loosest level) {
	r.descend()
	defer r.ascend()
	outerHeight, operators, longest := r.height, 0, 0
	r.height = 0

	// For each level: the piece at which its left operand starts, and the operator that awaits its right one.
	var starts [levelCount]int
	var pending [levelCount]string
	restart := func(from level, start int) {
		for l := from; l < levelCount; l++ {
			starts[l], pending[l] = start, ""
		}
	}
	restart(logicLevel, len(r.pieces))
	r.operand()
	for {
		l, found := r.operatorLevel(pending[matchLevel])
		if !found || l < loosest {
			break
		}
		if l == logicLevel {
			r.write(r.next().Key)
			operators = 0
		} else {
			operators++
			// DuckDB does not let comparisons chain, as in a < b < c.
			r.require(l > matchLevel || pending[l] == "" || r.sees("escape"))
			r.write(l.carrier())
			if r.sees("not") {
				pending[l] = r.ahead(1).Key
			} else {
				pending[l] = r.peek().Key
			}
			if r.operator(l).postfix {
				r.pieces[starts[l]].parentheses++
				r.write(")")
				restart(l, starts[l])
			} else {
				r.write(l.carrier())
			}
		}
		if l == logicLevel || pending[l] != "" {
			restart(l+1, len(r.pieces))
			r.operand()
		}
		if longest = max(longest, operators); r.height+longest > maxHeight {
			r.fail(tooDeep(r.peek().pos()))
		}
	}
	r.height = max(outerHeight, r.height+longest)
}

// operatorLevel returns the level of the operator that comes next, if one does.
func (c *cursor) operatorLevel(pendingMatch string) (l level, found bool) {
	switch key := c.peek().Key; key {
	case "or", "and":
		return logicLevel, true
	case "is", "isnull", "notnull":
		return isLevel, true
	case "=", "<>", "!=", "<", "<=", ">", ">=":
		return compareLevel, true
	case "between", "in", "like", "ilike":
		return matchLevel, true
	case "escape":
		return matchLevel, pendingMatch == "like" || pendingMatch == "ilike"
	case "not":
		if c.sees("not", "null") {
			return isLevel, true
		}
		return matchLevel, true
	case "||", "&", "|", "<<", ">>", "==":
		return otherLevel, true
	case "+", "-":
		return addLevel, true
	case "*", "/", "//", "%":
		return multiplyLevel, true
	case "^", "**":
		return powerLevel, true
	case "::":
		return castLevel, true
	case "->", "->>", "<=>", "<->", "&&", "~", "~~", "!~", "!~~", "^@", "@>", "<@", "!":
		c.reject("the operator " + key)
	case "[":
		c.reject("a subscript")
	case ":=", "=>":
		c.reject("a named argument")
	case "collate", "similar", "at":
		c.refuse("COLLATE", "SIMILAR TO", "AT TIME ZONE")
	case "glob", "regexp", "rlike":
		if c.ahead(1).Kind == lex.String {
			c.reject(strings.ToUpper(key))
		}
	}
	return 0, false
}

// operator writes the placeholder of the next operator, whose level is l.
func (r *rewriter) operator(l level) *operator {
	op, pos := &operator{}, r.peek().pos()
	r.call(op, func() {
		switch {
		case l == isLevel:
			op.node, op.postfix = r.isTest(pos)
		case l == matchLevel:
			r.match(op, pos)
		case l == castLevel:
			r.next()
			op.node, op.postfix = &ast.Cast{Pos: pos, To: r.typeName()}, true
		case (l == compareLevel || r.sees("==")) && isQuantifier(r.ahead(1).Key):
			r.quantified(op, pos)
		default:
			op.node = &ast.Call{Pos: pos, Name: operatorName(r.next().Key)}
		}
	})
	return op
}

func operatorName(symbol string) string {
	switch symbol {
	case "==":
		return "="
	case "!=":
		return "<>"
	case "**":
		return "^"
	}
	return symbol
}

func (r *rewriter) isTest(pos ast.Pos) (test *ast.Call, postfix bool) {
	test = &ast.Call{Pos: pos}
	switch {
	case r.accept("isnull"), r.accept("is", "null"), r.accept("is", "unknown"):
		test.Name = "is null"
		return test, true
	case r.accept("notnull"), r.accept("not", "null"), r.accept("is", "not", "null"), r.accept("is", "not", "unknown"):
		test.Name = "is not null"
		return test, true
	}
	r.expect("is")
	differs := r.accept("not")
	if postfix = r.seesAny("true", "false"); postfix {
		r.operand()
	} else {
		r.expect("distinct", "from")
		differs = !differs
	}
	test.Name = "is not distinct from"
	if differs {
		test.Name = "is distinct from"
	}
	return test, postfix
}

func (r *rewriter) match(op *operator, pos ast.Pos) {
	if r.accept("escape") {
		return
	}
	op.negated = r.accept("not")
	r.refuse("SIMILAR TO", "GLOB", "REGEXP", "RLIKE", "BETWEEN SYMMETRIC", "LIKE ANY", "LIKE ALL", "ILIKE ANY", "ILIKE ALL")
	switch {
	case r.accept("between"):
		op.node = &ast.Between{Pos: pos}
		r.chain(isLevel)
		r.expect("and")
	case r.accept("in"):
		in := &ast.In{Pos: pos}
		op.node, op.postfix = in, true
		switch t := r.peek(); {
		case t.opensQuery:
			in.Query = r.enclosedQuery()
		case t.Key == "[" || t.Kind == lex.Param:
			r.reject("IN without parentheses")
		default:
			r.inList()
		}
	default:
		op.node = &ast.Call{Pos: pos, Name: r.take(r.seesAny("like", "ilike")).Key}
	}
}

// inList writes one placeholder for each run of literals, since TiDB takes a kilobyte for every value.
func (r *rewriter) inList() {
	var run *literals
	r.expect("(")
	r.each(func() {
		kind, isLiteral := r.peek().literalKind()
		if after := r.ahead(1).Key; !isLiteral || after != "," && after != ")" {
			run = nil
			r.argument()
			return
		}
		if run == nil {
			run = new(literals)
			r.comma()
			r.place(run, "")
		}
		t := r.next()
		*run = append(*run, &ast.Literal{Pos: t.pos(), Kind: kind, Text: t.Text})
	})
	r.expect(")")
}

func isQuantifier(word string) bool { return word == "any" || word == "some" || word == "all" }

// quantified rewrites = ANY (query) as IN, and <> ALL (query) as NOT IN.
func (r *rewriter) quantified(op *operator, pos ast.Pos) {
	comparison, quantifier := operatorName(r.next().Key), strings.ToUpper(r.next().Key)
	op.negated, op.postfix = quantifier == "ALL", true
	switch {
	case op.negated && comparison != "<>", !op.negated && comparison != "=":
		r.fail(unsupported(pos, comparison+" "+quantifier))
	case r.sees("(") && !r.peek().opensQuery:
		r.fail(unsupported(pos, quantifier+" over a list"))
	}
	op.node = &ast.In{Pos: pos, Query: r.enclosedQuery()}
}
