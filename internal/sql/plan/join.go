package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// JoinKind says what a join makes of a left row and its matches on the right.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	// Single is Left, but a second match is an error: a correlated scalar subquery.
	Single
	// Mark gives each left row once, with a Bool that says whether it has a match: EXISTS and IN.
	Mark
	// Semi and Anti keep the left rows that have a match, and those that have none.
	Semi
	Anti
)

// Join pairs the rows for which Cond is true, or all rows if it is nil.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Cond        Expr
	Mark        *Column // the result of a Mark join; never NULL
	// Closest, on a Single join, chooses one of several matches: ASOF.
	Closest *Closest

	// OneEach is set if the join stands for a window: every left row has exactly one match.
	OneEach bool

	// The rest is set by the planner's rules. The right side is built, and the left streams past it.

	// Keys are equalities that were taken out of Cond.
	Keys []JoinKey
	// Compared are those that were put back, since the others pick the matches.
	Compared []JoinKey
	// MatchesAll is set if every left row is known to have a match.
	MatchesAll bool
	Method     JoinMethod
	// Prunes narrow scans on the left to the cells that the built rows can match.
	Prunes []Prune
	// KeysOnly are right columns that nothing reads but Keys. They are not kept, and come out NULL.
	KeysOnly []*Column
	// Crop, for the Boxes method, is conditions that were taken out of Cond.
	Crop *Crop
	// Cover, for the Regions method, is a condition on shapes.
	Cover *Cover
	// Layout, if set, is the axes of a grid that the right's rows fill, at most one to a slot. It has all the Keys.
	Layout []LayoutAxis
}

// LayoutAxis is the keys of a join that vary along one axis of its right side.
type LayoutAxis struct {
	// Values[i] holds the value of Keys[i], an index among the join's, at each position.
	Keys   []int
	Values []*vec.Vector
	// Rows tend to come, and to be wanted, in blocks of Block positions. The first lacks Phase of them.
	Block, Phase int
}

// Blocks returns the number of blocks.
func (a LayoutAxis) Blocks() int { return (a.Phase+a.Values[0].Len()-1)/a.Block + 1 }

// Closest is an inequality between an expression of each side. The match is the row that comes nearest to equality.
type Closest struct {
	Left     Expr
	Operator string
	Right    Expr
	// Required drops the left rows that have no match.
	Required bool
}

// JoinKey is an equality between an expression of each side.
type JoinKey struct {
	Left, Right Expr
	NullsMatch  bool // IS NOT DISTINCT FROM
	// Axis, for the Lookup method, is the one axis of the right scan that Right depends on.
	Axis int
}

// JoinMethod is how a join finds matches. The ones that use the grid fall back
// to General if the data turns out not to allow them.
type JoinMethod uint8

// The methods.
const (
	// General hashes the Keys, or with none, tries every pair.
	General JoinMethod = iota
	// Aligned maps each key to a number on its own, so only axes are hashed, never cells.
	Aligned
	// Lookup builds nothing: the right is a Scan, and the Keys give a position on each of its axes.
	Lookup
	// Boxes cuts from each tile the box that a built row selects.
	Boxes
	// Regions is Boxes for the cells that a built row's shape holds.
	Regions
)

// Prune relates a join's right side to a scan below its left.
type Prune struct {
	Scan *Scan
	// Keys holds, by the index of a join key, its Left in terms of the scan's axes, or nil.
	Keys []Expr
	// Ranges are other conditions, each over one axis of the scan and the right's columns.
	Ranges []AxisCond
}

// AxisCond is a condition on one axis of a scan, and on columns from elsewhere.
type AxisCond struct {
	Axis int
	Cond Expr
}

// Crop is conditions that give each built row a box on a scan.
type Crop struct {
	Scan  *Scan
	Conds []AxisCond
	// Positions holds the left's column of positions on the axis of each of Conds.
	Positions []Expr
	// Whole is the join's condition as it was, for when Conds fail at a position that may have no row.
	Whole Expr
}

// Columns implements Node: the left's, then the right's or the mark.
func (j *Join) Columns() []*Column {
	switch j.Kind {
	case Semi, Anti:
		return j.Left.Columns()
	case Mark:
		return append(slices.Clone(j.Left.Columns()), j.Mark)
	default:
		if left, chained := j.Left.(*Join); chained && left.Kind.Pairs() { // its list is a new one
			return append(left.Columns(), j.Right.Columns()...)
		}
		return slices.Concat(j.Left.Columns(), j.Right.Columns())
	}
}

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// Expressions implements Node.
func (j *Join) Expressions() []*Expr {
	exprs := present(&j.Cond)
	for i := range j.Keys {
		exprs = append(exprs, &j.Keys[i].Left, &j.Keys[i].Right)
	}
	if j.Closest != nil {
		exprs = append(exprs, &j.Closest.Left, &j.Closest.Right)
	}
	if j.Crop != nil {
		exprs = append(append(exprs, &j.Crop.Whole), pointers(j.Crop.Positions)...)
	}
	if j.Cover != nil {
		exprs = append(append(exprs, &j.Cover.Shape), pointers(j.Cover.Positions)...)
	}
	return exprs
}

// KeepsLeft reports whether left rows without a match appear in the output.
func (k JoinKind) KeepsLeft() bool { return k != Inner && k != Right && k != Semi }

// KeepsRight reports whether right rows without a match appear in the output.
func (k JoinKind) KeepsRight() bool { return k == Right || k == Full }

// Pairs reports whether the output has the right's columns.
func (k JoinKind) Pairs() bool { return k <= Single }
