package ravel

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// The kinds of error, for [errors.Is]. A cancelled query returns its context's error instead.
var (
	// ErrSyntax is SQL that does not parse.
	ErrSyntax = fault.ErrSyntax
	// ErrQuery is a wrong name, type, parameter or option.
	ErrQuery = fault.ErrQuery
	// ErrValue is a value that an operation cannot take, as in an overflow or a failed cast.
	ErrValue = fault.ErrValue
	// ErrUnsupported is valid SQL or data that Ravel does not implement.
	ErrUnsupported = fault.ErrUnsupported
	// ErrNotFound is a source that does not exist.
	ErrNotFound = fault.ErrNotFound
	// ErrPermission is a refusal, by the engine's options, the system or a server.
	ErrPermission = fault.ErrPermission
	// ErrCorrupt is a file that breaks its format.
	ErrCorrupt = fault.ErrCorrupt
	// ErrIO is a read or a write that failed.
	ErrIO = fault.ErrIO
	// ErrLimit is input past one of the documented limits.
	ErrLimit = fault.ErrLimit
	// ErrMemory is a query that does not fit in Options.MemoryLimit.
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
		public.place(sql, min(placed.Offset, len(sql)))
	}
	*err = public
}

// excerptReach is how many characters of a long line are shown on each side of the caret.
const excerptReach = 45

func (e *Error) place(sql string, offset int) {
	start := strings.LastIndexByte(sql[:offset], '\n') + 1
	e.Line, e.Column = strings.Count(sql[:start], "\n")+1, utf8.RuneCountInString(sql[start:offset])+1
	line, _, _ := strings.Cut(sql[start:], "\n")
	shown, at := []rune(hideSecrets(line)), e.Column-1
	for i, r := range shown {
		if r < ' ' {
			shown[i] = ' '
		}
	}
	if len(shown) > at+excerptReach && len(shown) > 2*excerptReach {
		shown = append(shown[:at+excerptReach], '…')
	}
	if extra := len(shown) - 2*excerptReach - 1; extra > 0 {
		shown, at = shown[extra:], at-extra
		shown[0] = '…'
	}
	e.excerpt = "  " + strings.TrimRight(string(shown), " ") + "\n  " + strings.Repeat(" ", at) + "^"
}

// hideSecrets stars out the passwords and query strings of URLs, character for character.
func hideSecrets(line string) string {
	urls, secrets := regexp.MustCompile(`://[^'"\s]*`), regexp.MustCompile(`[^/]*@|\?.*`)
	return urls.ReplaceAllStringFunc(line, func(url string) string {
		return secrets.ReplaceAllStringFunc(url, func(secret string) string { return strings.Repeat("*", utf8.RuneCountInString(secret)) })
	})
}
