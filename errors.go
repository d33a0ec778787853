package ravel

import (
	"context"
	"errors"
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// The kinds of error, for [errors.Is]. A cancelled query returns its context's error instead.
var (
	// ErrSyntax is SQL that does not parse.
	ErrSyntax = fault.ErrSyntax
	// ErrQuery is a wrong name, type, parameter or option.
	ErrQuery = fault.ErrQuery
	// ErrUnknownTable is a name that no source, table or view has. Such an error is an ErrQuery too.
	ErrUnknownTable = fault.ErrUnknownTable
	// ErrValue is a value that an operation cannot take, as in an overflow or a failed cast.
	ErrValue = fault.ErrValue
	// ErrUnsupported is valid SQL or data that Ravel does not implement.
	ErrUnsupported = fault.ErrUnsupported
	// ErrNotFound is a source that does not exist.
	ErrNotFound = fault.ErrNotFound
	// ErrPermission is a refusal, by the options of the engine or the session, the system or a server.
	ErrPermission = fault.ErrPermission
	// ErrCorrupt is a file that breaks its format.
	ErrCorrupt = fault.ErrCorrupt
	// ErrIO is a read or a write that failed.
	ErrIO = fault.ErrIO
	// ErrLimit is input past one of the documented limits.
	ErrLimit = fault.ErrLimit
	// ErrMemory is a query that does not fit in Options.MemoryLimit, or in its own limit.
	ErrMemory = fault.ErrMemory
	// ErrInternal is a bug, in Ravel or in a registered function. The engine can still be used.
	ErrInternal = fault.ErrInternal
)

// Error says where something went wrong, for [errors.As]. Fields that do not apply are zero.
type Error struct {
	// Line and Column are the place in the SQL, from 1. Column counts characters.
	Line, Column int
	// Source, Variable and Chunk name the chunk that could not be read.
	Source, Variable, Chunk string
	// Err is the cause. Its message leaves out the place in the SQL.
	Err error

	excerpt string
}

// Error returns the message, and for an error in the SQL, the line with a caret below it.
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Err.Error()
	}
	return fmt.Sprintf("%v (line %d, column %d)\n%s", e.Err, e.Line, e.Column, e.excerpt)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// publish makes *err an *Error, unless it is nil or a context's. Every exported method defers it.
func publish(err *error, sql string) {
	if *err == nil || errors.Is(*err, context.Canceled) || *err == context.DeadlineExceeded || errors.As(*err, new(*Error)) { //nolint:errorlint // a timeout inside a read is an I/O error
		return
	}
	public := &Error{Err: *err}
	var chunk *fault.InChunk
	if errors.As(*err, &chunk) {
		public.Source, public.Variable, public.Chunk = chunk.Source, chunk.Variable, chunk.Key
	}
	var placed *fault.Positioned
	if errors.As(*err, &placed) && sql != "" {
		public.Line, public.Column, public.excerpt = fault.Place(sql, min(placed.Offset, len(sql)))
	}
	*err = public
}
