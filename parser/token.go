package parser

import (
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

type token struct {
	lex.Token
	opensQuery bool // of "(": it encloses a query, not an expression or a join
}

// tokenize splits sql into tokens, of which the last is a lex.End.
func tokenize(sql string) ([]token, error) {
	count := 1 // counting first spares a statement of megabytes several times its tokens' memory
	for range lex.Tokens(sql) {
		count++
	}
	tokens := make([]token, 0, count)
	// The end is placed after the last token, so that an error there is not shown under a trailing comment.
	var end int32
	for t, err := range lex.Tokens(sql) {
		if err != nil {
			return nil, err
		}
		tokens, end = append(tokens, token{Token: t}), t.End
	}
	tokens = append(tokens, token{Token: lex.Token{Start: end, End: end}})
	markQueries(tokens)
	return tokens, nil
}

func (t *token) pos() ast.Pos { return ast.Pos(t.Start) }

// literalKind reports whether t is a number or a string, and which.
func (t *token) literalKind() (kind ast.LiteralKind, ok bool) {
	if t.Kind == lex.Number {
		return ast.NumberLiteral, true
	}
	return ast.StringLiteral, t.Kind == lex.String
}

// isLabel reports whether t is a name where any word is one: after AS or a dot.
func (t *token) isLabel() bool { return t.Kind == lex.Word || t.Kind == lex.Quoted }

// isName reports whether t is a name wherever it stands.
func (t *token) isName() bool { return t.isLabel() && !isReserved(t.Key) }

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
		switch next := tokens[i+1].Key; tokens[i].Key {
		case "(":
			open = append(open, i)
			tokens[i].opensQuery = startsQuery(tokens[i+1:])
		case ")":
			if len(open) == 0 {
				continue
			}
			inner := open[len(open)-1]
			open = open[:len(open)-1]
			if inner > 0 && tokens[inner-1].Key == "(" && tokens[inner].opensQuery {
				tokens[inner-1].opensQuery = next == ")" || continuesQuery(next)
			}
		}
	}
}

func startsQuery(tokens []token) bool {
	switch tokens[0].Key {
	case "select", "with", "from", "table", "pivot", "unpivot":
		return true
	case "values":
		return tokens[1].Key == "("
	}
	return startsReport(tokens)
}

func continuesQuery(word string) bool {
	switch word {
	case "union", "intersect", "except", "order", "limit", "offset", "fetch":
		return true
	}
	return false
}
