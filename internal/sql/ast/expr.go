package ast

import "github.com/ravelsql/ravel/internal/data/types"

// Expr is an expression.
type Expr interface {
	Offset() int
	expr()
}

// Name is a column, with up to two qualifiers before it.
type Name struct {
	Pos
	Parts []string
}

// Star is * or qualifier.* in a select list.
type Star struct {
	Pos
	Qualifier []string
	Exclude   []*Name
	Replace   []Item
	Rename    []Rename
}

// LiteralKind is the lexical class of a literal.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral   LiteralKind = iota
	BoolLiteral               // Text is "true" or "false"
	NumberLiteral             // Text is as written, without a sign or underscores
	StringLiteral             // Text is unquoted
)

// Literal is a constant. TIMESTAMP '…' and DATE '…' are a Cast of a string.
type Literal struct {
	Pos
	Kind LiteralKind
	Text string
}

// Interval is INTERVAL '6 hours' (Unit is ""), INTERVAL '6' HOUR or INTERVAL (n) HOUR.
type Interval struct {
	Pos
	Value Expr
	Unit  string // singular, in lower case
}

// Param is $1 or ?, numbered from 1; or $name.
type Param struct {
	Pos
	Number int
	Name   string
}

// Call is a function or an operator. Operators have these names:
//
//   - - * / // % ^ || & | << >> ~     "-" and "+" also with one argument
//     = <> < <= > >=  "is distinct from"  "is not distinct from"
//     not  "is null"  "is not null"  like  ilike   (like and ilike: an optional third argument, the escape)
//
// Special forms are plain calls: EXTRACT(f FROM x) is date_part('f', x); SUBSTRING,
// TRIM and POSITION are substr, trim, ltrim, rtrim and strpos; x IS TRUE is
// x "is not distinct from" true; x IN [a, b] is list_contains; s[i] and s[i:j] are array_extract
// and array_slice; t AT TIME ZONE z is timezone(z, t); ~ and SIMILAR TO are regexp_full_match;
// NOT LIKE, NOT IN and NOT BETWEEN are under a "not".
type Call struct {
	Pos
	Name        string // in lower case
	Args        []Expr
	Star        bool // count(*)
	Distinct    bool
	IgnoreNulls bool
	OrderBy     []Order // inside the parentheses, or WITHIN GROUP
	WithinGroup bool
	Filter      Expr
	Over        *Window
}

// Logic is a chain of AND or of OR, flattened so that long chains are not deep.
type Logic struct {
	Pos
	Or   bool
	Args []Expr
}

// Between is x BETWEEN low AND high.
type Between struct {
	Pos
	Expr, Low, High Expr
}

// In is x IN (list) or x IN (query). The left of a query may be a *Row.
type In struct {
	Pos
	Expr  Expr
	List  []Expr
	Query *Query
	// Operator, if set, makes it x < ANY (query) or the like. It is never =.
	Operator string
}

// Row is a parenthesised list, as in (lat, lon) IN (…).
type Row struct {
	Pos
	Items []Expr
}

// Case is CASE, with an Operand or without.
type Case struct {
	Pos
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a Case.
type When struct{ Cond, Then Expr }

// Cast is CAST, TRY_CAST or ::.
type Cast struct {
	Pos
	Expr Expr
	To   Type
	Try  bool
}

// Type is a type as it is written. DECIMAL(Precision, Scale) is a DOUBLE that is rounded.
type Type struct {
	Kind             types.Kind
	Precision, Scale int
}

// List is [a, b, …]. No value is a list, so it can stand only where a list is taken apart.
type List struct {
	Pos
	Items []Expr
}

// Each is x Operator ANY (list), or ALL (list).
type Each struct {
	Pos
	Expr, List Expr
	Operator   string
	All        bool
}

// Named is name := value, as an argument or as a macro's parameter.
type Named struct {
	Pos
	Name  string // in lower case
	Value Expr
}

// Subquery is a scalar subquery, or EXISTS.
type Subquery struct {
	Pos
	Query  *Query
	Exists bool
}

// Window is an OVER clause or a named window's definition.
type Window struct {
	Pos
	Base        string // the named window that it extends
	PartitionBy []Expr
	OrderBy     []Order
	Frame       *Frame
}

// Frame is ROWS, RANGE or GROUPS BETWEEN Start AND End.
type Frame struct {
	Range, Groups bool
	Start, End    Bound
}

// BoundKind is where a frame starts or ends.
type BoundKind uint8

// The kinds of bound, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a Frame.
type Bound struct {
	Kind     BoundKind
	Distance Expr // of Preceding and Following
}

func (*Name) expr()     {}
func (*Star) expr()     {}
func (*Literal) expr()  {}
func (*Interval) expr() {}
func (*Param) expr()    {}
func (*Call) expr()     {}
func (*Logic) expr()    {}
func (*Between) expr()  {}
func (*In) expr()       {}
func (*Row) expr()      {}
func (*Case) expr()     {}
func (*Cast) expr()     {}
func (*List) expr()     {}
func (*Each) expr()     {}
func (*Named) expr()    {}
func (*Subquery) expr() {}
