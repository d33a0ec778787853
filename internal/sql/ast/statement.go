// Package ast is the syntax tree of Ravel's dialect. It holds only what Ravel
// implements: the parser refuses everything else by name.
package ast

// Pos is a byte offset in the user's text, or -1 if unknown. Nodes embed it.
type Pos int

// Offset returns the position.
func (p Pos) Offset() int { return int(p) }

// Node is any part of the tree.
type Node interface{ Offset() int }

// Statement is one statement.
type Statement interface {
	Offset() int
	statement()
}

// Explain is EXPLAIN [ANALYZE].
type Explain struct {
	Pos
	Analyze bool
	Query   *Query
}

// ShowTables is SHOW TABLES.
type ShowTables struct{ Pos }

// Describe is DESCRIBE of a table or source (Table), or of a query (Query). It is also a table.
type Describe struct {
	Pos
	Table *TableName
	Query *Query
}

// ShowAttributes is SHOW ATTRIBUTES FROM table.
type ShowAttributes struct {
	Pos
	Table *TableName
}

// Copy is COPY (query) TO 'path' [(option [value], …)]. COPY table TO … has SELECT * as its query.
type Copy struct {
	Pos
	Query   *Query
	Path    string
	Options []Option
}

// Option is a named setting with its values as text: none, one, or a parenthesised list.
type Option struct {
	Pos
	Name   string // in lower case
	Values []string
	// Computed, if set, is a constant or a list that gives the Values of a source's option.
	Computed Expr
}

func (*Query) statement()          {}
func (*Explain) statement()        {}
func (*ShowTables) statement()     {}
func (*Describe) statement()       {}
func (*ShowAttributes) statement() {}
func (*Copy) statement()           {}
