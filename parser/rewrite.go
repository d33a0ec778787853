package parser

import (
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// rewriter spells one statement in MySQL. Each method consumes the construct
// that it is named after, and its comment shows what it writes.
//
// A note is a node of our tree that still lacks its children, or a clause that MySQL
// has no place for. Such a clause is written as one more argument of its owner:
//
//	sum(x) FILTER (WHERE y)   →   ‹sum›(‹x›, ‹filter›(‹y›))
//
// The note of a clause is a *ast.Expr to fill, a sortKey or a *ast.Window.
type rewriter struct {
	*cursor
	pieces []piece
	notes  []any
	height int // an upper bound on the operators along any path of the expressions just written
}

// sortKey is the note of one key of an ORDER BY.
type sortKey struct {
	list  *[]ast.Order
	order ast.Order
}

// reversedCall is the note of a call whose special syntax has the arguments in reverse.
type reversedCall struct{ *ast.Call }

// literals is the note of several arguments in a row.
type literals []ast.Expr

// piece is one line of the rewritten text: opening parentheses, a placeholder and MySQL, each optional.
type piece struct {
	parentheses int32
	note        int32 // noNote without a placeholder
	token       int32
	mysql       string
}

const (
	noNote            = -1
	placeholderPrefix = "p"
)

func (r *rewriter) write(mysql string) {
	r.pieces = append(r.pieces, piece{note: noNote, token: int32(r.at), mysql: mysql})
}

// place writes a placeholder for note, and then mysql.
func (r *rewriter) place(note any, mysql string) {
	if len(r.notes) == limits.SQLTerms {
		r.fail(fault.At(int(r.peek().Start), fault.New(fault.ErrLimit,
			"the statement has more than %d names, values and operators; put long lists in a table", limits.SQLTerms)))
	}
	r.pieces = append(r.pieces, piece{note: int32(len(r.notes)), token: int32(r.at), mysql: mysql})
	r.notes = append(r.notes, note)
}

// call writes a call of a placeholder for note, around what arguments writes.
func (r *rewriter) call(note any, arguments func()) {
	r.place(note, "(")
	arguments()
	r.write(")")
}

// comma starts an argument of the call being written.
func (r *rewriter) comma() {
	if r.pieces[len(r.pieces)-1].mysql != "(" {
		r.write(",")
	}
}

func (r *rewriter) argument() {
	r.comma()
	r.expression()
}

// arguments rewrites (a, b, …) without its parentheses.
func (r *rewriter) arguments() {
	r.expect("(")
	r.each(r.argument)
	r.expect(")")
}

// clause rewrites an expression as an argument that belongs elsewhere, as note says.
func (r *rewriter) clause(note any) {
	r.comma()
	r.call(note, r.expression)
}

// render returns the text for TiDB, one piece to a line so that its errors lead back to a token.
func (r *rewriter) render() string {
	var text strings.Builder
	text.Grow(8 * len(r.pieces))
	var number [12]byte
	for _, p := range r.pieces {
		text.WriteString(strings.Repeat("(", int(p.parentheses)))
		if p.note != noNote {
			text.WriteString(placeholderPrefix)
			text.Write(strconv.AppendInt(number[:0], int64(p.note), 10))
			text.WriteByte(' ')
		}
		text.WriteString(p.mysql)
		text.WriteByte('\n')
	}
	return text.String()
}

// tokenOfLine returns the token that was next when a line, counted from 1, was written.
func (r *rewriter) tokenOfLine(line int) *token {
	return &r.tokens[r.pieces[min(max(line, 1), len(r.pieces))-1].token]
}
