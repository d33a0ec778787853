// Package parser turns SQL in the dialect of DuckDB and PostgreSQL into a syntax tree.
//
// The tree is built by the TiDB parser, which reads MySQL, so a statement takes three steps:
//
//  1. The lexer (package lex) splits the text by DuckDB's rules.
//  2. The rewriter (rewrite*.go) spells the tokens in a part of MySQL that TiDB reads
//     faithfully. Names, literals and whatever MySQL lacks become placeholders,
//     p0, p1, …, each with a note (note.go) of what it means and where the user wrote it.
//  3. The converter (convert*.go) walks TiDB's tree and puts the notes in their places.
//
// TiDB never sees the user's text, so MySQL's reserved words, special functions and
// literals play no part. A construct that Ravel does not implement is refused by name.
//
// The package is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package parser

import (
	"fmt"

	tidb "github.com/pingcap/tidb/pkg/parser"
	tidbast "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/mysql"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // TiDB does not start without a driver for literals.

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// Parse parses statements separated by semicolons.
//
// Deprecated: the syntax tree is internal. To run SQL, use package ravel.
func Parse(sql string) ([]ast.Statement, error) { return Statements(sql) }

// Statements parses statements separated by semicolons, skipping empty ones. An error
// carries the byte offset in sql at which it arose. It is safe for concurrent use.
func Statements(sql string) (_ []ast.Statement, err error) {
	defer fault.Contain(&err)
	if len(sql) > limits.SQLBytes {
		return nil, fault.New(fault.ErrLimit, "the SQL is %d bytes long, and the limit is %d", len(sql), limits.SQLBytes)
	}
	tokens, err := tokenize(sql)
	if err != nil {
		return nil, err
	}
	grammar := tidb.New()
	grammar.SetSQLMode(mysql.ModePipesAsConcat)

	var statements []ast.Statement
	input := &cursor{sql: sql, tokens: tokens}
	for input.peek().Kind != lex.End {
		if input.accept(";") {
			continue
		}
		r := &rewriter{cursor: input}
		statement := r.statement()
		if r.err != nil {
			return nil, r.err
		}
		if err := parseRewritten(grammar, r); err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

// parseRewritten has TiDB parse the children of a statement, and completes the statement from them.
func parseRewritten(grammar *tidb.Parser, r *rewriter) error {
	tree, err := grammar.ParseOneStmt(r.render(), "", "")
	if err != nil {
		var line int
		if _, scanErr := fmt.Sscanf(err.Error(), "line %d", &line); scanErr != nil {
			return fault.New(fault.ErrInternal, "internal error: parsing the rewritten query: %w", err)
		}
		return r.syntaxError(r.tokenOfLine(line))
	}
	c := converter{notes: r.notes}
	c.node(tree.(*tidbast.SelectStmt).Fields.Fields[0].Expr)
	return c.err
}

func unsupported(at ast.Pos, what string) error {
	return fault.At(at.Offset(), fault.New(fault.ErrUnsupported, "%s is not supported", what))
}

func malformed(at ast.Pos, format string, args ...any) error {
	return fault.At(at.Offset(), fault.New(fault.ErrSyntax, "syntax error: "+format, args...))
}

func tooDeep(at ast.Pos) error {
	return fault.At(at.Offset(), fault.New(fault.ErrLimit, "the query is nested too deeply: the limit is %d levels", limits.Nesting))
}
