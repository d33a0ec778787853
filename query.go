package ravel

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/parser"
)

// Query runs one statement, and returns its result as the rows are computed.
// The caller releases the result, which also stops the query.
//
// The arguments are the values of $1, $2, … or ?, and an [database/sql.NamedArg] is that of
// $name. Each is nil, a bool, a number, a string, a time.Time or a time.Duration.
func (e *Engine) Query(ctx context.Context, sql string, args ...any) (_ *Result, err error) {
	defer publish(&err, sql)
	s, err := e.parse(sql, args)
	switch {
	case err != nil:
		return nil, err
	case len(s.statements) == 0:
		return nil, fault.New(fault.ErrSyntax, "the query is empty")
	case len(s.statements) > 1:
		return nil, fault.At(s.statements[1].Offset(), fault.New(fault.ErrQuery, "Query takes one statement; use Script for several"))
	}
	return s.run(ctx, s.statements[0])
}

// Script runs statements that are separated by semicolons, one after another,
// and yields each one's result. It stops after an error. Nothing runs unless all
// of the text parses. Each result is released when the loop moves on.
func (e *Engine) Script(ctx context.Context, sql string, args ...any) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		s, err := e.parse(sql, args)
		for i := 0; err == nil && i < len(s.statements); i++ {
			var result *Result
			if result, err = s.run(ctx, s.statements[i]); err == nil && !yieldResult(yield, result) {
				return
			}
		}
		if publish(&err, sql); err != nil {
			yield(nil, err)
		}
	}
}

func yieldResult(yield func(*Result, error) bool, result *Result) bool {
	defer result.Release()
	return yield(result, nil) && result.Err() == nil
}

// script is parsed SQL and its arguments.
type script struct {
	*Engine
	sql        string
	statements []ast.Statement
	params     params
	parsing    time.Duration
}

func (e *Engine) parse(sql string, args []any) (s *script, err error) {
	defer fault.Contain(&err)
	began := meter.Now()
	s = &script{Engine: e, sql: sql}
	if s.params, err = newParams(args); err == nil {
		s.statements, err = parser.Parse(sql)
	}
	s.parsing = meter.Now() - began
	return s, err
}

// textOf returns the SQL of one of the statements.
func (s *script) textOf(statement ast.Statement) string {
	i, start, end := slices.Index(s.statements, statement), 0, len(s.sql)
	if i > 0 {
		start = statement.Offset()
	}
	if i+1 < len(s.statements) {
		end = max(start, s.statements[i+1].Offset())
	}
	return strings.Trim(s.sql[start:end], "; \t\r\n")
}
