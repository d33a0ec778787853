package parser

import "github.com/ravelsql/ravel/internal/sql/ast"

type tokenKind uint8

const (
	endToken    tokenKind = iota
	wordToken             // a keyword or an unquoted name
	quotedToken           // "name" or `name`
	stringToken
	numberToken
	paramToken // text is the number or the name
	symbolToken
)

type token struct {
	text       string // without quotes or digit separators
	key        string // a word in lower case, or a symbol; empty for other kinds
	start, end int32
	kind       tokenKind
	opensQuery bool // of "(": it encloses a query, not an expression or a join
}

func (t *token) pos() ast.Pos { return ast.Pos(t.start) }

// literalKind reports whether t is a number or a string, and which.
func (t *token) literalKind() (kind ast.LiteralKind, ok bool) {
	if t.kind == numberToken {
		return ast.NumberLiteral, true
	}
	return ast.StringLiteral, t.kind == stringToken
}

// isLabel reports whether t is a name where any word is one: after AS or a dot.
func (t *token) isLabel() bool { return t.kind == wordToken || t.kind == quotedToken }

// isName reports whether t is a name wherever it stands.
func (t *token) isName() bool { return t.isLabel() && !isReserved(t.key) }

// isReserved lists the words that need quotes to be names. DuckDB reserves them all.
func isReserved(word string) bool {
	switch word {
	case "all", "and", "any", "as", "asc", "both", "case", "cast", "collate", "create", "cross", "desc",
		"distinct", "else", "end", "except", "false", "fetch", "for", "from", "full", "group", "having",
		"ilike", "in", "inner", "intersect", "into", "is", "isnull", "join", "lateral", "leading", "left",
		"like", "limit", "natural", "not", "notnull", "null", "offset", "on", "or", "order", "outer",
		"pivot", "qualify", "right", "select", "some", "table", "tablesample", "then", "to", "trailing",
		"true", "union", "unpivot", "using", "when", "where", "window", "with":
		return true
	}
	return false
}

// markQueries sets opensQuery. In ((SELECT 1) + 2) and ((SELECT 1) UNION …), only what
// follows the inner parentheses tells the two apart; one pass settles that for all of them.
func markQueries(tokens []token) {
	var open []int
	for i := range len(tokens) - 1 {
		switch next := tokens[i+1].key; tokens[i].key {
		case "(":
			open = append(open, i)
			tokens[i].opensQuery = startsQuery(tokens[i+1:])
		case ")":
			if len(open) == 0 {
				continue
			}
			inner := open[len(open)-1]
			open = open[:len(open)-1]
			if inner > 0 && tokens[inner-1].key == "(" && tokens[inner].opensQuery {
				tokens[inner-1].opensQuery = next == ")" || continuesQuery(next)
			}
		}
	}
}

func startsQuery(tokens []token) bool {
	switch tokens[0].key {
	case "select", "with", "from", "table", "pivot", "unpivot":
		return true
	case "values":
		return tokens[1].key == "("
	}
	return false
}

func continuesQuery(word string) bool {
	switch word {
	case "union", "intersect", "except", "order", "limit", "offset", "fetch":
		return true
	}
	return false
}
