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
		node := &ast.Describe{Pos: pos}
		r.describe(node)
		statement = node
	case r.accept("create"):
		statement = r.create(pos)
	case r.accept("drop"):
		statement = r.drop(pos)
	case r.accept("insert"):
		statement = r.insert(pos)
	case r.accept("set", "variable"):
		statement = r.setVariable(pos)
	case r.accept("reset", "variable"):
		statement = &ast.Drop{Pos: pos, Kind: ast.VariableObject, Name: r.label(), IfExists: true}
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
		"CHECKPOINT", "COMMENT", "GRANT", "REVOKE")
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

func (r *rewriter) copyTo(pos ast.Pos) *ast.Copy {
	statement := &ast.Copy{Pos: pos}
	if r.sees("(") {
		statement.Query = r.childQuery(r.enclosedQuery)
	} else {
		statement.Query = ast.SelectAll(r.tableName())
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
