// Package fault classifies errors. Every error that Ravel makes matches
// exactly one of the kinds below through errors.Is, and perhaps a narrower one too.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of error.
var (
	ErrSyntax      = errors.New("syntax error")
	ErrQuery       = errors.New("invalid query")  // names, types and options
	ErrValue       = errors.New("invalid value")  // overflow or a failed cast while running
	ErrUnsupported = errors.New("not supported")  // valid, but not implemented
	ErrNotFound    = errors.New("not found")      // a source, or a key in one
	ErrPermission  = errors.New("not permitted")  // by the engine's options or by a server
	ErrCorrupt     = errors.New("corrupt data")   // the file breaks its format
	ErrIO          = errors.New("I/O error")      // a read or a write failed
	ErrLimit       = errors.New("limit exceeded") // one of package limits
	ErrMemory      = errors.New("out of memory")  // the memory limit
	ErrInternal    = errors.New("internal error") // a bug
)

// ErrUnknownTable is the ErrQuery of a name that no source, table or view has.
var ErrUnknownTable = New(ErrQuery, "unknown table")

type classified struct {
	kind error
	error
}

func (e *classified) Is(target error) bool { return errors.Is(e.kind, target) }
func (e *classified) Unwrap() error        { return e.error }

// New formats an error of the given kind. The kind is not part of the message.
func New(kind error, format string, args ...any) error {
	return &classified{kind, fmt.Errorf(format, args...)}
}

// Positioned is an error at a byte offset of the user's SQL.
type Positioned struct {
	Offset int
	Err    error
}

func (e *Positioned) Error() string { return e.Err.Error() }
func (e *Positioned) Unwrap() error { return e.Err }

// At gives err a position in the SQL, unless it is nil or already has one.
func At(offset int, err error) error {
	var placed *Positioned
	if err == nil || offset < 0 || errors.As(err, &placed) {
		return err
	}
	return &Positioned{offset, err}
}

// InChunk is an error in reading one chunk of a variable.
type InChunk struct {
	Source, Variable, Key string
	Err                   error
}

func (e *InChunk) Error() string {
	return fmt.Sprintf("%s: variable %s, chunk %s: %v", e.Source, e.Variable, e.Key, e.Err)
}
func (e *InChunk) Unwrap() error { return e.Err }

// Contain turns a panic into *err. Defer it at the top of each goroutine and API call.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		*err = New(ErrInternal, "internal error: %v (in %s)", cause, panicSite())
	}
}
