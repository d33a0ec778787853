package ast

// The constructs that work on many columns, or on many groupings, at once.

// Columns is COLUMNS(…). The item or the condition that holds it is repeated for each column that it picks.
type Columns struct {
	Pos
	// Choice is a *Star, a pattern or a list of names. With a Param, it is a condition on a column's name.
	Choice Expr
	Param  string
	// Unpacked is *COLUMNS(…), which gives all its columns to the call or the list around it.
	Unpacked bool
}

// Rename is one entry of * RENAME.
type Rename struct {
	From *Name
	To   string
}

// GroupingKind is how Groupings combine their items.
type GroupingKind uint8

// The kinds of Groupings.
const (
	GroupingSets GroupingKind = iota
	Rollup
	Cube
)

// Groupings is GROUPING SETS, ROLLUP or CUBE, in GROUP BY. An item is a key, a *Row of keys or more Groupings.
type Groupings struct {
	Pos
	Kind  GroupingKind
	Items []Expr
}

// Pivot makes a column of each value of some keys. The statement PIVOT … is SELECT * from one.
type Pivot struct {
	Pos
	Source  Table
	On      []*PivotKey
	Using   []Item
	GroupBy []Expr
	Alias   Alias
}

// PivotKey is a key of a Pivot. Its values are those In a list, those of a Query, or else all that it has.
type PivotKey struct {
	Expr  Expr
	In    []Item
	Query *Query
}

// Unpivot makes a row of each of some columns. The statement UNPIVOT … is SELECT * from one.
type Unpivot struct {
	Pos
	Source       Table
	On           []Item // each a value, or a *Row with one for each of Values
	Name         string
	Values       []string
	IncludeNulls bool
	Alias        Alias
}

// Sample is USING SAMPLE or TABLESAMPLE.
type Sample struct {
	Pos
	Size    float64
	Percent bool
	// Exact asks for just that share of the rows, and not for each row to have that chance.
	Exact bool
	Seed  *int64
}

// Sampled is a table with TABLESAMPLE.
type Sampled struct {
	Pos
	Source Table
	Sample *Sample
}

// Summarize is the statistics of each column of a table.
type Summarize struct {
	Pos
	Source Table
}

func (*Columns) expr()    {}
func (*Groupings) expr()  {}
func (*Pivot) table()     {}
func (*Unpivot) table()   {}
func (*Sampled) table()   {}
func (*Summarize) table() {}
func (*Describe) table()  {}
