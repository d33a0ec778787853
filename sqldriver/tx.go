package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
)

func (c *conn) BeginTx(_ context.Context, options driver.TxOptions) (driver.Tx, error) {
	switch level := sql.IsolationLevel(options.Isolation); {
	case !options.ReadOnly:
		return nil, unsupported("transactions that write are not supported; set TxOptions.ReadOnly, or run each statement on the sql.DB itself")
	case level > sql.LevelReadCommitted:
		return nil, unsupported("the isolation level %s is not supported; each statement sees the tables as they are when it begins", level)
	}
	c.readOnly = c.engine.NewSession(ravel.SessionOptions{ReadOnly: true})
	return tx{c}, nil
}

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

func unsupported(format string, args ...any) error {
	return &ravel.Error{Err: fault.New(fault.ErrUnsupported, format, args...)}
}

func (c *conn) endTransaction() {
	if c.readOnly != nil {
		_ = c.readOnly.Close() // which cannot fail
		c.readOnly = nil
	}
}

// tx changes nothing, so its two ends are alike.
type tx struct{ conn *conn }

func (t tx) Commit() error { return t.Rollback() }

func (t tx) Rollback() error {
	t.conn.endTransaction()
	return nil
}
