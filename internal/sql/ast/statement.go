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

// Describe is DESCRIBE of a table or source (Table), or of a query (Query).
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

// CreateView is CREATE [OR REPLACE] [TEMP] VIEW [IF NOT EXISTS] name [(columns)] AS query.
type CreateView struct {
	Pos
	Name                 string
	Columns              []string
	Replace, IfNotExists bool
	Query                *Query
}

// DropView is DROP VIEW [IF EXISTS] name.
type DropView struct {
	Pos
	Name     string
	IfExists bool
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
}

func (*Query) statement()          {}
func (*Explain) statement()        {}
func (*ShowTables) statement()     {}
func (*Describe) statement()       {}
func (*ShowAttributes) statement() {}
func (*CreateView) statement()     {}
func (*DropView) statement()       {}
func (*Copy) statement()           {}
