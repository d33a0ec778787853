package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"reflect"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/parser"
)

type conn struct {
	engine     *ravel.Engine
	ownsEngine bool
}

var _ interface {
	driver.QueryerContext
	driver.ExecerContext
	driver.ConnPrepareContext
	driver.ConnBeginTx
	driver.NamedValueChecker
} = (*conn)(nil)

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return newRows(c.engine.Script(ctx, query, arguments(args)...))
}

// ExecContext runs every statement to its end, and drops the rows.
func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	for result, err := range c.engine.Script(ctx, query, arguments(args)...) {
		if err == nil {
			err = drain(result)
		}
		if err != nil {
			return nil, err
		}
	}
	return driver.RowsAffected(0), nil
}

func drain(result *ravel.Result) error {
	for result.Next() {
	}
	return result.Err()
}

func arguments(args []driver.NamedValue) []any {
	values := make([]any, len(args))
	for i, arg := range args {
		if values[i] = arg.Value; arg.Name != "" {
			values[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	return values
}

// CheckNamedValue lets through the values that database/sql would refuse, or turn into plain integers.
func (*conn) CheckNamedValue(arg *driver.NamedValue) error {
	switch arg.Value.(type) {
	case time.Duration, *time.Duration, uint64, *uint64:
		return nil
	case driver.Valuer:
		return driver.ErrSkip
	}
	if list := reflect.TypeOf(arg.Value); list != nil && list.Kind() == reflect.Slice && list.Elem().Kind() != reflect.Uint8 {
		return nil
	}
	return driver.ErrSkip
}

// PrepareContext checks the syntax. Each run is planned afresh, since the values of its parameters choose the chunks.
func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if _, err := parser.Statements(query); err != nil {
		// The engine fails in the same way, before it runs anything, and adds the line and the column.
		_, err = c.ExecContext(ctx, query, nil)
		return nil, err
	}
	return &stmt{c, query}, nil
}

func (c *conn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

func (c *conn) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c.Begin() }

func (*conn) Begin() (driver.Tx, error) {
	return nil, &ravel.Error{Err: fault.New(fault.ErrUnsupported, "transactions are not supported; run each statement on the sql.DB itself")}
}

func (c *conn) Close() error {
	if c.ownsEngine {
		return c.engine.Close()
	}
	return nil
}

type stmt struct {
	conn  *conn
	query string
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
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

// NumInput leaves it to the engine to say which parameter has no value.
func (*stmt) NumInput() int { return -1 }

func (*stmt) Close() error { return nil }
