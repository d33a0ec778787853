package ast

// Query is a body with the clauses that apply to its result.
type Query struct {
	Pos
	With        []CTE
	Body        Body
	OrderBy     []Order
	OrderByAll  *Order // ORDER BY ALL, with a nil Expr
	Limit, Skip Expr   // LIMIT and OFFSET, or nil
}

// CTE is one query of a WITH clause.
type CTE struct {
	Pos
	Name    string
	Columns []string
	Query   *Query
	// Recursive is set under WITH RECURSIVE, whether or not the query reads itself.
	Recursive bool
}

// Order is one sort key.
type Order struct {
	Expr             Expr
	Desc, NullsFirst bool
}

// Body is a *Select, a *SetOp, a *Values or a parenthesised *Query.
type Body interface {
	Offset() int
	body()
}

// Select is one SELECT block.
type Select struct {
	Pos
	Distinct   bool
	DistinctOn []Expr
	Items      []Item
	From       Table // nil without FROM
	Where      Expr
	GroupBy    []Expr
	GroupByAll bool
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
	Sample     *Sample
}

// Item is one entry of a select list. Its Expr may be a *Star.
type Item struct {
	Expr  Expr
	Alias string
	Text  string // as the user wrote it, to name the column
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// SetOperator is UNION, INTERSECT or EXCEPT.
type SetOperator uint8

// The set operators.
const (
	Union SetOperator = iota
	Intersect
	Except
)

// SetOp combines two bodies. INTERSECT binds tighter than the others.
type SetOp struct {
	Pos
	Op          SetOperator
	All, ByName bool
	Left, Right Body
}

// Values is a VALUES list.
type Values struct {
	Pos
	Rows [][]Expr
}

func (*Select) body() {}
func (*SetOp) body()  {}
func (*Values) body() {}
func (*Query) body()  {}

// Table is what can stand in FROM.
type Table interface {
	Offset() int
	table()
}

// Alias renames a table and, optionally, its first columns.
type Alias struct {
	Name    string
	Columns []string
}

// TableName is `name`, `dataset.table` or a quoted source with optional
// settings: 'air.zarr', or read('obs.csv', delimiter = ';').
type TableName struct {
	Pos
	Parts   []string
	Source  string // set instead of Parts
	Sources Expr   // set instead of either: a constant, or a list of them
	Options []Option
	Alias   Alias
}

// Derived is a subquery in FROM.
type Derived struct {
	Pos
	Query   *Query
	Alias   Alias
	Lateral bool
}

// TableCall is a table function, such as range(10).
type TableCall struct {
	Pos
	Name  string // in lower case
	Args  []Expr
	Alias Alias
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join. A cross join is an inner join with no condition.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join joins two tables.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right Table
	On          Expr
	Using       []string
	Natural     bool
	AsOf        bool
}

func (*TableName) table() {}
func (*Derived) table()   {}
func (*TableCall) table() {}
func (*Join) table()      {}
