package parser

import (
	"slices"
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
	castLevel                  // ::, subscripts and AT TIME ZONE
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
	ast.Pos
	// build makes the node from the left operand and, unless the operator is postfix, the right one.
	build   func(sides []ast.Expr) ast.Expr
	inner   []ast.Expr // the operands within the operator itself, as b is in BETWEEN b AND
	negated bool
	postfix bool
}

// calls makes the operator a call of a function, with all its operands in order.
func (op *operator) calls(name string) {
	op.build = func(sides []ast.Expr) ast.Expr {
		return &ast.Call{Pos: op.Pos, Name: name, Args: slices.Insert(sides, 1, op.inner...)}
	}
}

func (op *operator) apply(sides []ast.Expr) ast.Expr {
	if op.negated {
		return &ast.Call{Pos: op.Pos, Name: "not", Args: []ast.Expr{op.build(sides)}}
	}
	return op.build(sides)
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
	case "||", "&", "|", "<<", ">>", "==", "~", "!~", "~~", "!~~":
		return otherLevel, true
	case "+", "-":
		return addLevel, true
	case "*", "/", "//", "%":
		return multiplyLevel, true
	case "^", "**":
		return powerLevel, true
	case "::", "[":
		return castLevel, true
	case "->", "->>", "<=>", "<->", "&&", "^@", "@>", "<@", "!":
		c.reject("the operator " + key)
	case ":=", "=>":
		c.reject("a named argument")
	case "at":
		return castLevel, c.sees("at", "time", "zone")
	case "similar":
		return matchLevel, c.sees("similar", "to")
	case "collate":
		c.reject("COLLATE")
	case "glob", "regexp", "rlike":
		if c.ahead(1).Kind == lex.String {
			c.reject(strings.ToUpper(key))
		}
	}
	return 0, false
}

// operator writes the placeholder of the next operator, whose level is l.
func (r *rewriter) operator(l level) *operator {
	op := &operator{Pos: r.peek().pos()}
	r.carry(op, onto(&op.inner), func() {
		switch {
		case l == isLevel:
			r.isTest(op)
		case l == matchLevel:
			r.match(op)
		case r.sees("["):
			r.subscript(op)
		case r.accept("at", "time", "zone"):
			r.operand()
			op.postfix = true
			op.build = func(sides []ast.Expr) ast.Expr {
				return &ast.Call{Pos: op.Pos, Name: "timezone", Args: append(op.inner, sides[0])}
			}
		case l == castLevel:
			r.next()
			to := r.typeName()
			op.postfix = true
			op.build = func(sides []ast.Expr) ast.Expr { return &ast.Cast{Pos: op.Pos, Expr: sides[0], To: to} }
		case (l == compareLevel || r.sees("==")) && r.seesQuantifiedList():
			r.quantifiedList(op)
		case (l == compareLevel || r.sees("==")) && isQuantifier(r.ahead(1).Key):
			r.quantified(op)
		default:
			op.negated = r.seesAny("!~", "!~~")
			op.calls(operatorName(r.next().Key))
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
	case "~", "!~":
		return "regexp_full_match"
	case "~~", "!~~":
		return "like"
	}
	return symbol
}

func (r *rewriter) isTest(op *operator) {
	op.postfix = true
	switch {
	case r.accept("isnull"), r.accept("is", "null"), r.accept("is", "unknown"):
		op.calls("is null")
		return
	case r.accept("notnull"), r.accept("not", "null"), r.accept("is", "not", "null"), r.accept("is", "not", "unknown"):
		op.calls("is not null")
		return
	}
	r.expect("is")
	differs := r.accept("not")
	if op.postfix = r.seesAny("true", "false"); op.postfix {
		r.operand()
	} else {
		r.expect("distinct", "from")
		differs = !differs
	}
	op.calls("is not distinct from")
	if differs {
		op.calls("is distinct from")
	}
}

func (r *rewriter) match(op *operator) {
	if r.accept("escape") {
		op.build = addEscape
		return
	}
	op.negated = r.accept("not")
	r.refuse("GLOB", "REGEXP", "RLIKE", "BETWEEN SYMMETRIC", "LIKE ANY", "LIKE ALL", "ILIKE ANY", "ILIKE ALL")
	switch {
	case r.accept("between"):
		r.chain(isLevel)
		r.expect("and")
		op.build = func(sides []ast.Expr) ast.Expr {
			return &ast.Between{Pos: op.Pos, Expr: sides[0], Low: op.inner[0], High: sides[1]}
		}
	case r.accept("similar", "to"):
		op.calls("regexp_full_match")
	case r.accept("in"):
		switch in, t := op.in(), r.peek(); {
		case t.opensQuery:
			in.Query = r.childQuery(r.enclosedQuery)
		case t.Key != "(":
			r.inList(op)
		default:
			r.expect("(")
			r.longList(&in.List, ")")
		}
	default:
		op.calls(r.take(r.seesAny("like", "ilike")).Key)
	}
}

// in makes the operator an IN, whose right side is still to be set.
func (op *operator) in() *ast.In {
	in := &ast.In{Pos: op.Pos}
	op.postfix = true
	op.build = func(sides []ast.Expr) ast.Expr {
		in.Expr = sides[0]
		return in
	}
	return in
}

// addEscape gives a LIKE, which may be under a NOT, its third argument.
func addEscape(sides []ast.Expr) ast.Expr {
	if call, ok := sides[0].(*ast.Call); ok && call.Name == "not" {
		addEscape([]ast.Expr{call.Args[0], sides[1]})
	} else if ok {
		call.Args = append(call.Args, sides[1])
	}
	return sides[0]
}

// literals stands for several constants in a row.
type literals struct {
	ast.Pos
	items []ast.Expr
}

// longList rewrites expressions up to a closing bracket. It writes one placeholder
// for each run of literals, since TiDB takes a kilobyte for every value.
func (r *rewriter) longList(list *[]ast.Expr, closing string) {
	take := func(child ast.Node) {
		if run, ok := child.(*literals); ok {
			*list = append(*list, run.items...)
		} else {
			*list = append(*list, child.(ast.Expr))
		}
	}
	var run *literals
	item := func() {
		kind, isLiteral := r.peek().literalKind()
		if after := r.ahead(1).Key; !isLiteral || after != "," && after != closing {
			run = nil
			r.argument()
			return
		}
		if run == nil {
			run = &literals{Pos: r.peek().pos()}
			r.comma()
			r.leaf(run)
		}
		t := r.next()
		run.items = append(run.items, &ast.Literal{Pos: t.pos(), Kind: kind, Text: t.Text})
	}
	r.clause(take, func() { r.each(item) })
	r.expect(closing)
}

func isQuantifier(word string) bool { return word == "any" || word == "some" || word == "all" }

// quantified rewrites x < ALL (query) as NOT x >= ANY (query), and = ANY as IN.
func (r *rewriter) quantified(op *operator) {
	comparison, quantifier := operatorName(r.next().Key), strings.ToUpper(r.next().Key)
	if op.negated = quantifier == "ALL"; op.negated {
		comparison = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}[comparison]
	}
	in := op.in()
	if in.Query = r.childQuery(r.enclosedQuery); comparison != "=" {
		in.Operator = comparison
	}
}
