// Package guard keeps a condition that can fail behind those that protect it, as x > y may protect ln(x) < 1.
package guard

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Set is the columns that some earlier conditions test. The zero Set has none.
type Set struct{ tested map[*plan.Column]bool }

// Add notes that a condition tests the columns.
func (s *Set) Add(columns ...*plan.Column) {
	if s.tested == nil {
		s.tested = map[*plan.Column]bool{}
	}
	for _, column := range columns {
		s.tested[column] = true
	}
}

// Protects reports whether a later condition must wait for the earlier ones. One that has no
// column may have had a constant put in its place, so any of them may protect it.
func (s *Set) Protects(cond plan.Expr) bool {
	if len(s.tested) == 0 || !Needed(cond) {
		return false
	}
	columns := plan.ColumnsOf(cond)
	return len(columns) == 0 || slices.ContainsFunc(columns, func(c *plan.Column) bool { return s.tested[c] })
}

// Needed reports whether a condition can fail, and can wait. One that
// could be a join's key cannot, since the join would make every pair.
func Needed(cond plan.Expr) bool { return !IsEquation(cond) && function.MayFail(cond) }

// IsEquation reports whether a condition equates expressions of different columns.
func IsEquation(cond plan.Expr) bool {
	equal, ok := cond.(*plan.Call)
	if !ok || equal.Name != "=" && equal.Name != "is not distinct from" {
		return false
	}
	left, right := plan.ColumnsOf(equal.Args[0]), plan.ColumnsOf(equal.Args[1])
	return len(left) > 0 && len(right) > 0 && len(plan.ColumnsOf(cond)) == len(left)+len(right)
}
