package sqldriver

import (
	"context"
	"database/sql/driver"
	"iter"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/parser"
)

type stmt struct {
	conn  *conn
	query string
	// prepared is nil for a script, whose statements may need the effects of those before them.
	prepared   *ravel.Statement
	preparedBy runner
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s := &stmt{conn: c, query: query, preparedBy: c.runner()}
	if statements, err := parser.Statements(query); err == nil && len(statements) != 1 {
		return s, nil
	}
	var err error
	if s.prepared, err = s.preparedBy.Prepare(ctx, query); err != nil {
		return nil, err
	}
	return s, nil
}

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

// run keeps to the rules that the connection has now: database/sql carries statements into transactions, and out.
func (s *stmt) run(ctx context.Context, args []driver.NamedValue) iter.Seq2[*ravel.Result, error] {
	if s.prepared == nil || s.preparedBy != s.conn.runner() {
		return s.conn.runner().Script(ctx, s.query, arguments(args)...)
	}
	return func(yield func(*ravel.Result, error) bool) {
		result, err := s.prepared.Query(ctx, arguments(args)...)
		if err == nil {
			defer result.Release()
		}
		yield(result, err)
	}
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return newRows(s.run(ctx, args))
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return execute(s.run(ctx, args))
}

func (s *stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), numbered(args))
}

func (s *stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), numbered(args))
}

func numbered(args []driver.Value) []driver.NamedValue {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return values
}

// NumInput leaves it to the engine to say which parameter has no value. One value too many is only a warning.
func (*stmt) NumInput() int { return -1 }

func (*stmt) Close() error { return nil }
