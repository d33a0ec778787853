package ast

// The statements that keep something under a name, and drop it.

// Creation is what the forms of CREATE have in common. TEMP changes nothing.
type Creation struct {
	Pos
	Name                 string
	Replace, IfNotExists bool
}

// CreateView is CREATE VIEW name [(columns)] AS query.
type CreateView struct {
	Creation
	Columns []string
	Query   *Query
}

// CreateTable is CREATE TABLE name [(columns)] AS query or, with a nil Query, CREATE TABLE name (column type, …).
type CreateTable struct {
	Creation
	Columns []string
	Types   []Type
	Query   *Query
}

// CreateMacro is CREATE MACRO name(parameters) AS expression, or AS TABLE query.
type CreateMacro struct {
	Creation
	Params []*Named // with their defaults, or nil Values
	Body   Node     // an Expr or a *Query
}

// Insert is INSERT INTO table [(columns) | BY NAME] query.
type Insert struct {
	Pos
	Table   string
	Columns []string
	ByName  bool
	Query   *Query
}

// SetVariable is SET VARIABLE name = value.
type SetVariable struct {
	Pos
	Name  string
	Value Expr
}

// Object is a kind of thing that has a name.
type Object string

// The kinds of object, as messages call them.
const (
	ViewObject       Object = "view"
	TableObject      Object = "table"
	MacroObject      Object = "macro"
	TableMacroObject Object = "table macro"
	VariableObject   Object = "variable"
)

// Drop is DROP kind [IF EXISTS] name, or RESET VARIABLE name.
type Drop struct {
	Pos
	Kind     Object
	Name     string
	IfExists bool
}

func (*CreateView) statement()  {}
func (*CreateTable) statement() {}
func (*CreateMacro) statement() {}
func (*Insert) statement()      {}
func (*SetVariable) statement() {}
func (*Drop) statement()        {}
