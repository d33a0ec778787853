package plan

import "slices"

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
}

// Columns implements Node: the left's, then the right's or the mark.
func (j *Join) Columns() []*Column {
	switch j.Kind {
	case Semi, Anti:
		return j.Left.Columns()
	case Mark:
		return append(slices.Clone(j.Left.Columns()), j.Mark)
	default:
		return slices.Concat(j.Left.Columns(), j.Right.Columns())
	}
}

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// Expressions implements Node.
func (j *Join) Expressions() []*Expr { return present(&j.Cond) }
