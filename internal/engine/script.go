package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/parser"
	"github.com/ravelsql/ravel/stats"
)

// Query starts one statement.
func (session *Session) Query(ctx context.Context, sql string, args []any) (*Result, error) {
	s, err := session.parseOne(sql, args, "Query takes one statement; use Script for several")
	if err != nil {
		return nil, err
	}
	return s.run(ctx, s.statements[0], (*execution).plan)
}

func (session *Session) parseOne(sql string, args []any, ifSeveral string) (*script, error) {
	s, err := session.parse(sql, args)
	switch {
	case err != nil:
		return nil, err
	case len(s.statements) == 0:
		return nil, errEmpty
	case len(s.statements) > 1:
		return nil, fault.At(s.statements[1].Offset(), fault.New(fault.ErrQuery, "%s", ifSeveral))
	}
	return s, nil
}

var errEmpty = fault.New(fault.ErrSyntax, "the query is empty")

// Script starts each statement in turn, until use returns false or a result has
// an error. It returns the error of a statement that did not get as far as a result.
func (session *Session) Script(ctx context.Context, sql string, args []any, use func(*Result) bool) error {
	s, err := session.parse(sql, args)
	if err != nil {
		return err
	}
	lend := func(result *Result) bool {
		defer result.Release()
		return use(result) && result.Err() == nil
	}
	for _, node := range s.statements {
		result, err := s.run(ctx, node, (*execution).plan)
		if err != nil || !lend(result) {
			return err
		}
	}
	return nil
}

// script is parsed SQL and its arguments.
type script struct {
	*Session
	sql        string
	statements []ast.Statement
	params     params
	parsing    time.Duration
}

func (session *Session) parse(sql string, args []any) (s *script, err error) {
	defer fault.Contain(&err)
	began := meter.Now()
	s = &script{Session: session, sql: sql}
	if s.params, err = newParams(args); err == nil {
		s.statements, err = parser.Statements(sql)
	}
	s.parsing = meter.Now() - began
	return s, err
}

// textOf returns the SQL of one of the statements.
func (s *script) textOf(node ast.Statement) string {
	i, start, end := slices.Index(s.statements, node), 0, len(s.sql)
	if i > 0 {
		start = node.Offset()
	}
	if i+1 < len(s.statements) {
		end = max(start, s.statements[i+1].Offset())
	}
	return strings.Trim(s.sql[start:end], "; \t\r\n")
}

// newMeter begins a statement's counters. A script is parsed at once, which its first statement is charged for.
func (s *script) newMeter(node ast.Statement, hooks []stats.Hooks) *meter.Query {
	text, parsing := s.textOf(node), s.parsing
	if node != s.statements[0] {
		parsing = 0
	}
	if strings.Contains(text, "://") {
		text = fault.HideSecrets(text)
	}
	return meter.NewQuery(text, parsing, s.options.Threads, hooks)
}
