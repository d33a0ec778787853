package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"iter"
	"reflect"
	"time"

	"github.com/ravelsql/ravel"
)

type conn struct {
	engine     *ravel.Engine
	ownsEngine bool
	readOnly   *ravel.Session // during a transaction
}

// runner is an engine or a session.
type runner interface {
	Script(ctx context.Context, sql string, args ...any) iter.Seq2[*ravel.Result, error]
	Prepare(ctx context.Context, sql string, args ...any) (*ravel.Statement, error)
}

func (c *conn) runner() runner {
	if c.readOnly != nil {
		return c.readOnly
	}
	return c.engine
}

var _ interface {
	driver.QueryerContext
	driver.ExecerContext
	driver.ConnPrepareContext
	driver.ConnBeginTx
	driver.NamedValueChecker
} = (*conn)(nil)

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return newRows(c.runner().Script(ctx, query, arguments(args)...))
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return execute(c.runner().Script(ctx, query, arguments(args)...))
}

// execute runs every statement to its end, drops the rows, and counts those that were written.
func execute(script iter.Seq2[*ravel.Result, error]) (driver.Result, error) {
	var written int64
	for result, err := range script {
		if err == nil {
			err = drain(result)
		}
		if err != nil {
			return nil, err
		}
		written += result.RowsAffected()
	}
	return driver.RowsAffected(written), nil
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

func (c *conn) Close() error {
	c.endTransaction()
	if c.ownsEngine {
		return c.engine.Close()
	}
	return nil
}
