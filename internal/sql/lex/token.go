package lex

// Kind is what a token is.
type Kind uint8

// The kinds of token.
const (
	End    Kind = iota // never yielded: a reader may mark the end of its input with it
	Word               // a keyword or an unquoted name
	Quoted             // "name" or `name`
	String
	Number
	Param // Text is the number or the name
	Symbol
	Invalid
	Unclosed // a quotation or a comment that runs to the end of the SQL
)

// Token is a piece of SQL.
type Token struct {
	Text       string // without quotes or digit separators
	Key        string // a word in lower case, or a symbol; empty for other kinds
	Start, End int32  // offsets in bytes
	Kind       Kind
}
