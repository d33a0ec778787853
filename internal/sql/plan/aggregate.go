package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Aggregate produces a row for each distinct value of Keys: always one if there
// are no keys. DISTINCT is an Aggregate with no Calls.
type Aggregate struct {
	Unary
	Keys  []Named
	Calls []*AggCall
	// Dense numbers the keys that are on axes, whose expressions are then not evaluated.
	// If those are all the keys, a cell's group is arithmetic on its positions.
	Dense []DenseAxis
	// Closing is set if Blocks below keep each group's rows together.
	Closing Closing
	// Sweep is those Blocks, if the groups close ByRun.
	Sweep *Blocks

	Phase Phase
	// StatesIn and StatesOut are the calls' states, one call after another, in the
	// phases that take and give them. Only a phase that takes rows evaluates Calls.
	StatesIn  []Expr
	StatesOut []*Column
}

// KeyExprs returns the expressions of the Keys.
func (a *Aggregate) KeyExprs() (exprs []Expr) {
	for _, key := range a.Keys {
		exprs = append(exprs, key.Expr)
	}
	return exprs
}

// Phase is an Aggregate's part in a query that is split into tasks.
// Where it gives states, a group can have several rows.
type Phase uint8

// The phases.
const (
	Whole   Phase = iota // rows to results
	Partial              // rows to states
	Merge                // states to states
	Final                // states to results
)

// TakesStates reports whether the input is states rather than rows.
func (p Phase) TakesStates() bool { return p == Merge || p == Final }

// GivesStates reports whether the output is states rather than results.
func (p Phase) GivesStates() bool { return p == Partial || p == Merge }

// AggCall is one use of an aggregate function.
type AggCall struct {
	Column   *Column // the result
	Name     string  // canonical; count(*) is "count" with no Args
	Args     []Expr
	Params   []types.Value // constants that are not per row, such as a quantile's fraction
	Distinct bool
	Filter   Expr // or nil
	// Sorted is set if the last of Args is not the function's, but a BLOB in whose order it takes its rows.
	Sorted  bool
	Reading Reading
	// OfKey is set if it stands for a key that follows from the others, and so is the same in all rows of a group.
	OfKey bool
	// MostRows, if it is not 0, is a bound on the rows of a group, by which a quantile keeps only its nearer end.
	MostRows int
	// SteadyFactor is set if it adds up products, one of whose factors is the same along each row of a grid.
	SteadyFactor bool
}

// Reading tells apart the two calls of a quantile that reads its rows twice.
type Reading uint8

// The readings.
const (
	OnlyReading Reading = iota
	// FirstReading gives a BIGINT, which says what values the quantile lies between.
	FirstReading
	// SecondReading has that as the last of its Args.
	SecondReading
)

// DenseAxis is the keys that depend on one axis of a scan. Their distinct values
// are numbered, and a group's slot is its numbers on all the axes, in C order.
type DenseAxis struct {
	// Position is an input column, never NULL, that indexes Codes.
	Position Expr
	// Codes holds the number at each position, counting in order of first appearance.
	// It is arbitrary, but below Size, where the scan selects nothing.
	Codes []int32
	Size  int
	// First holds the position at which each number first appears.
	First grid.Ranges
	// Values[i] holds, for each number, the value of the Aggregate's key Keys[i].
	Keys   []int
	Values []*vec.Vector
	// Exprs[i] is that key in terms of the columns of Scan.
	Scan  *Scan
	Axis  int
	Exprs []Expr
}

// HashedKeys returns the indexes of the keys that are on no dense axis.
func (a *Aggregate) HashedKeys() (hashed []int) {
	for key := range a.Keys {
		if !slices.ContainsFunc(a.Dense, func(axis DenseAxis) bool { return slices.Contains(axis.Keys, key) }) {
			hashed = append(hashed, key)
		}
	}
	return hashed
}

// IsDense reports whether there are keys, and all are on dense axes.
func (a *Aggregate) IsDense() bool { return a.Dense != nil && a.HashedKeys() == nil }

// Slots returns the number of combinations of the dense axes' keys.
func (a *Aggregate) Slots() float64 {
	slots := 1.0
	for _, axis := range a.Dense {
		slots *= float64(axis.Size)
	}
	return slots
}

// Evaluated is Expressions without the keys on dense axes.
func (a *Aggregate) Evaluated() (exprs []*Expr) {
	for _, key := range a.HashedKeys() {
		exprs = append(exprs, &a.Keys[key].Expr)
	}
	return append(exprs, a.Expressions()[len(a.Keys):]...)
}

// Columns implements Node: the keys, then the calls' results or states.
func (a *Aggregate) Columns() []*Column {
	columns := namedColumns(a.Keys)
	if a.Phase.GivesStates() {
		return append(columns, a.StatesOut...)
	}
	for _, call := range a.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

// Expressions implements Node.
func (a *Aggregate) Expressions() []*Expr {
	exprs := namedExprs(a.Keys)
	if a.Phase.TakesStates() {
		return append(exprs, pointers(a.StatesIn)...)
	}
	for i := range a.Dense {
		exprs = append(exprs, &a.Dense[i].Position)
	}
	for _, call := range a.Calls {
		exprs = append(exprs, call.expressions()...)
	}
	return exprs
}

func (c *AggCall) expressions() []*Expr { return append(pointers(c.Args), present(&c.Filter)...) }

// Window adds to each row the results of calls that share one partitioning and order.
type Window struct {
	Unary
	PartitionBy []Expr
	OrderBy     []SortKey
	Calls       []*WindowCall
	// Along is set if the window keeps the grid. Otherwise ByRows may say why not.
	Along  *Along
	ByRows error
}

// WindowCall is an aggregate over a frame, or one of these, with the given Args:
//
//	row_number, rank, dense_rank, percent_rank, cume_dist   none
//	ntile                                                   a BIGINT
//	lag, lead                                               a value, a BIGINT offset, a default of the value's type
//	first_value, last_value                                 a value
//	nth_value                                               a value, a BIGINT
type WindowCall struct {
	AggCall
	Aggregate   bool
	IgnoreNulls bool
	Frame       Frame // the default frame is spelled out
}

// Picks reports whether the call gives the value of its first argument at some row.
func (c *WindowCall) Picks() bool { return !c.Aggregate && len(c.Args) > 0 && c.Name != "ntile" }

// Frame is the rows of a partition that a call sees.
type Frame struct {
	// Range is set if peers go together. Groups is set as well if the bounds' Rows count groups of peers.
	Range, Groups bool
	Start, End    Bound
}

// Bound is one end of a frame. With neither Unbounded nor a Rows or a Value, it is the current row.
type Bound struct {
	Unbounded bool
	// Rows is the distance in a ROWS or GROUPS frame: negative for PRECEDING.
	Rows int64
	// Value is the order key moved by the distance, in a RANGE frame, such as
	// time - INTERVAL 2 DAY. It has the same layout as the key.
	Value Expr
}

// Columns implements Node: the input's, then the calls'.
func (w *Window) Columns() []*Column {
	columns := slices.Clone(w.Input.Columns())
	for _, call := range w.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}

// Expressions implements Node.
func (w *Window) Expressions() []*Expr {
	exprs := append(pointers(w.PartitionBy), keyExprs(w.OrderBy)...)
	for _, call := range w.Calls {
		exprs = append(append(exprs, call.expressions()...), present(&call.Frame.Start.Value, &call.Frame.End.Value)...)
	}
	return exprs
}
