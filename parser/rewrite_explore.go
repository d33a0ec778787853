package parser

import (
	"slices"
	"strconv"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// allOf writes the body SELECT * FROM the table that rewrite writes.
func (r *rewriter) allOf(rewrite func()) {
	pos := r.peek().pos()
	block := &ast.Select{Pos: pos, Items: []ast.Item{starItem(pos)}}
	r.carry(block, nil, func() { r.childTable(&block.From, rewrite) })
}

// startsReport tells DESCRIBE and SUMMARIZE from columns of those names.
func startsReport(tokens []token) bool {
	if tokens[0].Key != "describe" && tokens[0].Key != "summarize" {
		return false
	}
	next := tokens[1]
	return next.Kind == lex.String || next.isName() && next.Key != "between" ||
		slices.Contains([]string{"(", "select", "with", "from", "table", "pivot", "unpivot"}, next.Key)
}

func (r *rewriter) seesQuery() bool { return r.sees("(") || startsQuery(r.tokens[r.at:]) }

// describe rewrites the children of DESCRIBE, which is a statement or a table.
func (r *rewriter) describe(node *ast.Describe) {
	r.accept("table")
	if r.seesQuery() {
		node.Query = r.childQuery(r.query)
	} else {
		node.Table = r.tableName()
	}
}

func (r *rewriter) describedTable() {
	node := &ast.Describe{Pos: r.next().pos()}
	r.carryTable(node, nil, func() { r.describe(node) })
}

func (r *rewriter) summarizedTable() {
	node := &ast.Summarize{Pos: r.next().pos()}
	r.accept("table")
	r.carryTable(node, nil, func() {
		if r.seesQuery() {
			node.Source = &ast.Derived{Pos: node.Pos, Query: r.childQuery(r.query)}
		} else {
			r.childTable(&node.Source, r.table)
		}
	})
}

// sampleClause rewrites TABLESAMPLE, after a table.
func (r *rewriter) sampleClause(source func()) {
	node := &ast.Sampled{Pos: r.next().pos()}
	r.carryTable(node, nil, func() { r.childTable(&node.Source, source) })
	node.Sample = r.sample()
}

func (c *cursor) usingSample(block *ast.Select) {
	if block.Sample == nil && c.accept("using", "sample") {
		block.Sample = c.sample()
	}
}

// sample reads size [(method [, seed])] or [method](size) [REPEATABLE (seed)].
func (c *cursor) sample() *ast.Sample {
	sample := &ast.Sample{Pos: c.peek().pos()}
	if c.peek().Kind != lex.Number && c.peek().Kind != lex.Param {
		if !c.sees("(") {
			c.sampleMethod(sample)
		}
		c.expect("(")
		c.sampleSize(sample)
		c.expect(")")
	} else if c.sampleSize(sample); c.accept("(") {
		c.sampleMethod(sample)
		if c.accept(",") {
			c.seed(sample)
		}
		c.expect(")")
	}
	if c.accept("repeatable", "(") {
		c.seed(sample)
		c.expect(")")
	}
	return sample
}

func (c *cursor) sampleMethod(sample *ast.Sample) {
	sample.Exact = c.sees("reservoir")
	c.require(c.acceptAny("reservoir", "bernoulli", "system"))
}

func (c *cursor) sampleSize(sample *ast.Sample) {
	if c.peek().Kind == lex.Param {
		c.reject("a parameter as the size of a sample")
	}
	t := c.take(c.peek().Kind == lex.Number)
	sample.Size, _ = strconv.ParseFloat(t.Text, 64) // one that is too large is infinite
	if sample.Percent = c.acceptAny("%", "percent"); !sample.Percent {
		c.accept("rows")
	} else if sample.Size > 100 {
		c.fail(malformed(t.pos(), "a sample cannot be more than 100%% of the rows"))
	}
}

func (c *cursor) seed(sample *ast.Sample) {
	seed, err := strconv.ParseInt(c.peek().Text, 10, 64)
	c.take(err == nil)
	sample.Seed = &seed
}
