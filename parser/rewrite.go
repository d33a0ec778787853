package parser

import (
	"strconv"
	"strings"
)

// rewriter spells one statement in MySQL. Each method consumes the construct
// that it is named after, and its comment shows what it writes.
type rewriter struct {
	*cursor
	pieces []piece
	notes  []note
	height int // an upper bound on the operators along any path of the expressions just written
}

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
