package parser

import (
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// statement writes SELECT ‹›(the children of the statement); the words around them need no grammar.
func (r *rewriter) statement() (statement ast.Statement) {
	r.write("SELECT")
	r.carry(nil, nil, func() { statement = r.command() })
	r.require(r.sees(";") || r.peek().Kind == lex.End)
	return statement
}

func (r *rewriter) command() (statement ast.Statement) {
	switch pos := r.peek().pos(); {
	case r.accept("explain"):
		statement = r.explain(pos)
	case r.accept("show"):
		statement = r.show(pos)
	case r.acceptAny("describe", "desc"):
		statement = r.describe(pos)
	case r.accept("create"):
		statement = r.createView(pos)
	case r.accept("drop"):
		r.expectView(pos, "DROP")
		statement = &ast.DropView{Pos: pos, IfExists: r.accept("if", "exists"), Name: r.viewName()}
		r.refuse("CASCADE")
	case r.accept("copy"):
		statement = r.copyTo(pos)
	default:
		statement = r.childQuery(r.query)
	}
	return statement
}

// refuseStatement names the statement that stands where a query should.
func (r *rewriter) refuseStatement() {
	r.refuse("INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "TRUNCATE", "ALTER", "CREATE", "DROP", "COPY",
		"BEGIN", "START", "COMMIT", "ROLLBACK", "ABORT", "SET", "RESET", "USE", "PRAGMA", "CALL", "PREPARE",
		"EXECUTE", "DEALLOCATE", "ATTACH", "DETACH", "INSTALL", "LOAD", "EXPORT", "IMPORT", "VACUUM", "ANALYZE",
		"CHECKPOINT", "COMMENT", "GRANT", "REVOKE", "SUMMARIZE", "PIVOT", "UNPIVOT", "TABLE")
}

func (r *rewriter) explain(pos ast.Pos) *ast.Explain {
	analyze := r.acceptAny("analyze", "analyse") || r.accept("(", "analyze", ")")
	if r.seesAny("verbose", "format") || r.sees("(") && !r.peek().opensQuery && !r.sees("(", "(") {
		r.reject("EXPLAIN with options")
	}
	return &ast.Explain{Pos: pos, Analyze: analyze, Query: r.childQuery(r.query)}
}

func (r *rewriter) show(pos ast.Pos) ast.Statement {
	switch {
	case r.accept("tables"), r.accept("all", "tables"):
		if r.seesAny("from", "in", "like") {
			r.reject("SHOW TABLES " + strings.ToUpper(r.peek().Key))
		}
		return &ast.ShowTables{Pos: pos}
	case r.accept("attributes"):
		r.expect("from")
		return &ast.ShowAttributes{Pos: pos, Table: r.tableName()}
	}
	r.fail(unsupported(pos, "SHOW "+strings.ToUpper(r.label())))
	return nil
}

func (r *rewriter) describe(pos ast.Pos) *ast.Describe {
	r.accept("table")
	if r.sees("(") || startsQuery(r.tokens[r.at:]) {
		return &ast.Describe{Pos: pos, Query: r.childQuery(r.query)}
	}
	return &ast.Describe{Pos: pos, Table: r.tableName()}
}

func (r *rewriter) createView(pos ast.Pos) *ast.CreateView {
	view := &ast.CreateView{Pos: pos, Replace: r.accept("or", "replace")}
	r.acceptAny("temp", "temporary")
	r.expectView(pos, "CREATE")
	view.IfNotExists = r.accept("if", "not", "exists")
	if view.Replace && view.IfNotExists {
		r.fail(malformed(pos, "OR REPLACE and IF NOT EXISTS cannot be combined"))
	}
	view.Name = r.viewName()
	view.Columns = r.optionalLabels()
	r.expect("as")
	view.Query = r.childQuery(r.query)
	return view
}

func (r *rewriter) expectView(pos ast.Pos, verb string) {
	if !r.accept("view") {
		r.fail(unsupported(pos, verb+" "+strings.ToUpper(r.label())))
	}
}

func (r *rewriter) viewName() string {
	name := r.name()
	if r.sees(".") {
		r.reject("a qualified name for a view")
	}
	return name
}

func (r *rewriter) copyTo(pos ast.Pos) *ast.Copy {
	statement := &ast.Copy{Pos: pos}
	if r.sees("(") {
		statement.Query = r.childQuery(r.enclosedQuery)
	} else {
		table := r.tableName()
		all := &ast.Select{Pos: table.Pos, Items: []ast.Item{starItem(table.Pos)}, From: table}
		statement.Query = &ast.Query{Pos: table.Pos, Body: all}
	}
	switch {
	case r.sees("from"):
		r.reject("COPY FROM")
	case r.sees("("):
		r.reject("COPY with a list of columns")
	}
	r.expect("to")
	statement.Path = r.take(r.peek().Kind == lex.String).Text
	if r.accept("with", "(") || r.accept("(") {
		r.each(func() { statement.Options = append(statement.Options, r.option()) })
		r.expect(")")
	}
	return statement
}

// option reads a name and then nothing, a value or a list of values, with or without an equals sign.
func (c *cursor) option() ast.Option {
	option := ast.Option{Pos: c.peek().pos(), Name: strings.ToLower(c.label())}
	value := func() { option.Values = append(option.Values, c.optionValue()) }
	switch assigned := c.acceptAny("=", ":=", "=>"); {
	case c.accept("("):
		c.each(value)
		c.expect(")")
	case c.accept("["):
		c.each(value)
		c.expect("]")
	case assigned || !c.seesAny(",", ")"):
		value()
	}
	return option
}

func (c *cursor) optionValue() string {
	switch t := c.peek(); {
	case c.accept("-"):
		return "-" + c.take(c.peek().Kind == lex.Number).Text
	case c.acceptAny("true", "false"):
		return t.Key
	case t.Kind == lex.Param:
		c.reject("a parameter as the value of an option")
	case c.sees("{"):
		c.reject("a struct as the value of an option")
	}
	return c.take(c.peek().Kind != lex.Symbol && c.peek().Kind != lex.End).Text
}
