package ravel

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/engine"
)

// Statement is a statement that has been parsed and checked. It holds nothing that needs closing, and is safe for concurrent use.
type Statement struct {
	core *engine.Prepared
	sql  string
}

// Param is a parameter of a statement.
type Param struct {
	// Number is 1 for $1 or the first ?, and so on. It is 0 for $name, which has a Name.
	Number int
	Name   string
	// Type is what the SQL calls for, as in lat > $1 or $1::DATE, or nil if nothing tells.
	// A value of another type is taken too, wherever it could be written.
	Type arrow.DataType
}

// Prepare checks one statement without running it. It fails as [Engine.Query] would before
// the first row, except for what turns on the value of a parameter or on a statement's effect.
// It reads metadata and axes, and runs only a subquery whose rows decide the plan, as a PIVOT's do. It calls no hooks.
//
// The arguments may be left out. They serve only this check, which they make exact.
func (e *Engine) Prepare(ctx context.Context, sql string, args ...any) (*Statement, error) {
	return e.session().Prepare(ctx, sql, args...)
}

// Prepare is [Engine.Prepare] with the session's names. The statement runs in the session.
func (s *Session) Prepare(ctx context.Context, sql string, args ...any) (_ *Statement, err error) {
	defer publish(&err, sql)
	prepared, err := s.core.Prepare(ctx, sql, args)
	if err != nil {
		return nil, err
	}
	return &Statement{prepared, sql}, nil
}

// Schema returns the columns of the result: for the values that Prepare was given, and otherwise
// for values of the parameters' types. It is nil if they cannot be known without some value.
func (s *Statement) Schema() *arrow.Schema { return s.core.Schema }

// Params returns each parameter once: the numbered ones in order, and then the named ones as they come.
func (s *Statement) Params() []Param {
	params := make([]Param, len(s.core.Params))
	for i, param := range s.core.Params {
		params[i] = Param(param)
	}
	return params
}

// ReadOnly reports whether the statement only gives rows, and changes nothing.
func (s *Statement) ReadOnly() bool { return s.core.ReadOnly }

// Query runs the statement, as [Engine.Query] does. Each run is planned afresh,
// since the values choose the chunks to read, and it sees the tables as they are then.
func (s *Statement) Query(ctx context.Context, args ...any) (_ *Result, err error) {
	defer publish(&err, s.sql)
	return resultOf(s.core.Query(ctx, args))
}
