package parser

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// query gives every query one shape, because TiDB merges, and can lose, the
// WITH, ORDER BY and LIMIT clauses of queries that stand in parentheses:
//
//	WITH ‹cte› AS (…) SELECT * FROM (term UNION term …) HAVING ‹query›(sort keys, limit, offset)
func (r *rewriter) query() *ast.Query {
	r.descend()
	defer r.ascend()
	query := &ast.Query{Pos: r.peek().pos()}
	if r.accept("with") {
		r.write("WITH")
		recursive := r.ahead(1).Key != "as" && r.ahead(1).Key != "(" && r.accept("recursive")
		for r.cte(query, recursive); r.accept(","); r.cte(query, recursive) {
			r.write(",")
		}
	}
	r.write("SELECT * FROM (")
	r.write("SELECT")
	for r.term(); r.setOperator(); {
		r.term()
	}
	r.write(") HAVING")
	r.carry(query, nil, func() {
		if r.accept("order", "by", "all") {
			query.OrderByAll = new(r.direction())
		} else {
			r.orderBy(&query.OrderBy)
		}
		r.limitAndOffset(query)
	})
	r.refuse("FOR UPDATE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR KEY SHARE", "LOCK IN SHARE MODE", "INTO")
	return query
}

// enclosedQuery rewrites a query in parentheses, and keeps them.
func (r *rewriter) enclosedQuery() *ast.Query {
	r.expect("(")
	r.write("(")
	query := r.query()
	r.expect(")")
	r.write(")")
	return query
}

func (r *rewriter) cte(query *ast.Query, recursive bool) {
	cte := ast.CTE{Pos: r.peek().pos(), Name: r.name(), Columns: r.optionalLabels(), Recursive: recursive}
	r.refuse("USING KEY")
	r.place(note{take: func(body ast.Node) {
		cte.Query = body.(*ast.Query)
		query.With = append(query.With, cte)
	}}, "AS")
	r.expect("as")
	if !r.accept("materialized") {
		r.accept("not", "materialized")
	}
	r.enclosedQuery()
}

// setOperator also starts the next term. MySQL has no BY NAME, so SELECT DISTINCT stands for it.
func (r *rewriter) setOperator() bool {
	if !r.seesAny("union", "intersect", "except") {
		return false
	}
	operator := r.next().Key
	r.write(operator)
	if r.seesAny("all", "distinct") {
		r.write(r.next().Key)
	}
	r.write("SELECT")
	if operator == "union" && r.accept("by", "name") {
		r.write("DISTINCT")
	}
	return true
}

// term rewrites an operand of a set operation as the rest of a SELECT, whose first field says what it is.
func (r *rewriter) term() {
	switch pos := r.peek().pos(); {
	case r.sees("("):
		r.enclosedQuery()
	case r.sees("values"):
		r.values()
	case r.seesAny("select", "from"):
		r.selectBlock(&ast.Select{Pos: pos})
	case r.sees("pivot"):
		r.allOf(r.pivotStatement)
	case r.sees("unpivot"):
		r.allOf(r.unpivotStatement)
	case r.sees("summarize"):
		r.allOf(r.summarizedTable)
	case r.sees("describe"):
		r.allOf(r.describedTable)
	case r.accept("table"):
		r.allOf(r.table)
	default:
		r.refuseStatement()
		r.require(false)
	}
}

// values writes ‹values›(‹row›(…), …).
func (r *rewriter) values() {
	values := &ast.Values{Pos: r.next().pos()}
	r.carry(values, nil, func() {
		r.each(func() {
			pos, row, width := r.peek().pos(), len(values.Rows), 0
			values.Rows = append(values.Rows, nil)
			r.expect("(")
			r.clause(func(cell ast.Node) { values.Rows[row] = append(values.Rows[row], cell.(ast.Expr)) }, func() {
				r.each(func() {
					r.argument()
					width++
				})
			})
			r.expect(")")
			// The capacity of a row is its length to be.
			if values.Rows[row] = make([]ast.Expr, 0, width); width != cap(values.Rows[0]) {
				r.fail(malformed(pos, "the rows of VALUES differ in length: the first has %d and this one %d", cap(values.Rows[0]), width))
			}
		})
	})
}

// selectBlock writes
//
//	‹select›(distinct on), item AS ‹item›, … FROM … WHERE … GROUP BY … HAVING ‹›(having, windows, qualify)
func (r *rewriter) selectBlock(block *ast.Select) {
	if r.sees("from") {
		start := len(r.pieces)
		r.from()
		middle := len(r.pieces)
		r.selectList(block)
		from := slices.Clone(r.pieces[start:middle])
		r.pieces = append(slices.Delete(r.pieces, start, middle), from...)
	} else {
		r.selectList(block)
		r.refuse("INTO")
		r.from()
	}
	r.usingSample(block)
	if r.accept("where") {
		r.write("WHERE")
		r.expression()
	}
	r.groupBy(block)
	r.write("HAVING")
	r.carry(nil, nil, func() {
		if r.accept("having") {
			r.child(&block.Having)
		}
		r.namedWindows(block)
		if r.accept("qualify") {
			r.child(&block.Qualify)
			r.namedWindows(block)
		}
	})
	r.usingSample(block)
}

func (r *rewriter) selectList(block *ast.Select) {
	if !r.accept("select") {
		block.Items = []ast.Item{starItem(block.Pos)}
		r.leaf(block)
		return
	}
	r.carry(block, onto(&block.DistinctOn), func() {
		if r.accept("distinct", "on") {
			r.arguments()
		} else if block.Distinct = r.accept("distinct"); !block.Distinct {
			r.accept("all")
		}
	})
	if r.sees("top") && r.ahead(1).Kind == lex.Number {
		r.reject("SELECT TOP")
	}
	r.each(func() { r.item(block) })
}

func starItem(pos ast.Pos) ast.Item { return ast.Item{Expr: &ast.Star{Pos: pos}, Text: "*"} }

func (r *rewriter) item(block *ast.Select) {
	r.write(",")
	var alias string
	if r.ahead(1).Key == ":" {
		alias = r.newName()
		r.next()
	}
	start, isStar := r.peek().Start, r.seesStar()
	if isStar {
		r.star()
	} else {
		r.expression()
	}
	if r.err != nil {
		return
	}
	item := ast.Item{Alias: alias, Text: r.sql[start:r.tokens[r.at-1].End]}
	if !isStar && alias == "" {
		item.Alias = r.aliasName()
	}
	r.write("AS")
	r.place(note{take: func(expr ast.Node) {
		item.Expr = expr.(ast.Expr)
		block.Items = append(block.Items, item)
	}}, "")
}

// newName reads a name that is being given, which may be any word, or a string.
func (c *cursor) newName() string {
	t := c.peek()
	return c.take(t.isLabel() || t.Kind == lex.String && t.Text != "").Text
}

// aliasName reads an alias, with AS or without, if there is one.
func (c *cursor) aliasName() string {
	if c.accept("as") {
		return c.newName()
	}
	if c.peek().isName() {
		return c.next().Text
	}
	return ""
}

func (r *rewriter) groupBy(block *ast.Select) {
	if !r.accept("group") {
		return
	}
	r.expect("by")
	if block.GroupByAll = r.acceptAny("all", "*"); block.GroupByAll {
		return
	}
	lead := "GROUP BY"
	r.each(func() {
		r.write(lead)
		lead = ","
		r.groupKey()
	})
	r.refuse("WITH ROLLUP", "WITH CUBE")
}

// orderBy writes ‹sort key›(expression) for each key of an ORDER BY, if one comes next.
func (r *rewriter) orderBy(list *[]ast.Order) bool {
	if !r.accept("order") {
		return false
	}
	r.expect("by")
	r.each(func() {
		var order ast.Order
		r.clause(func(key ast.Node) {
			order.Expr = key.(ast.Expr)
			*list = append(*list, order)
		}, r.expression)
		order = r.direction()
	})
	return true
}

func (c *cursor) direction() ast.Order {
	order := ast.Order{Desc: !c.accept("asc") && c.accept("desc")}
	if c.accept("nulls") {
		order.NullsFirst = c.sees("first")
		c.require(c.acceptAny("first", "last"))
	}
	return order
}

func (r *rewriter) limitAndOffset(query *ast.Query) {
	limited := r.limit(query)
	if r.accept("offset") {
		r.child(&query.Skip)
		r.acceptAny("row", "rows")
	}
	if !limited {
		r.limit(query)
	}
}

// limit rewrites LIMIT or FETCH FIRST, and reports whether there was one.
func (r *rewriter) limit(query *ast.Query) bool {
	switch pos := r.peek().pos(); {
	case r.accept("limit", "all"):
	case r.accept("limit"):
		if after := r.ahead(2); r.ahead(1).Key == "percent" || r.ahead(1).Key == "%" && after.Kind != lex.Number {
			r.reject("LIMIT with a percentage")
		}
		r.child(&query.Limit)
		if r.sees(",") {
			r.fail(malformed(pos, "write LIMIT count OFFSET start, not LIMIT start, count"))
		}
	case r.accept("fetch"):
		r.require(r.acceptAny("first", "next"))
		if r.seesAny("row", "rows") {
			query.Limit = &ast.Literal{Pos: pos, Kind: ast.NumberLiteral, Text: "1"}
		} else {
			r.child(&query.Limit)
		}
		r.refuse("PERCENT")
		r.require(r.acceptAny("row", "rows"))
		r.refuse("WITH TIES")
		r.expect("only")
	default:
		return false
	}
	return true
}
