package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

// origin is an expression restated in terms of the axes of a scan further down.
type origin struct {
	scan *plan.Scan
	expr plan.Expr
	// path is the operators on the way, from the top.
	path []plan.Node
}

// trace follows an expression of a node's columns down to the axes of one scan.
// It goes only where a row that is left out of the scan takes with it just the
// rows made from it, and where no NULLs are put in the scan's columns.
// The expression may also read columns from elsewhere, which stay as they are.
func trace(n plan.Node, e plan.Expr, elsewhere columnSet) (o origin, ok bool) {
	if plan.IsVolatile(e) {
		return o, false
	}
	var own []*plan.Column
	for listed := plan.Expr(nil); ; {
		if listed != e {
			listed, own = e, slices.DeleteFunc(plan.ColumnsOf(e), elsewhere.has)
		}
		if len(own) == 0 {
			return o, false
		}
		var next plan.Node
		switch n := n.(type) {
		case *plan.Scan:
			o.scan, o.expr = n, e
			_, ok = n.AxesOf(plan.Exprs(own)...)
			return o, ok
		case *plan.Filter:
			next = n.Input
		case *plan.Project:
			next, e = n.Input, restate(e, own, n.Items)
		case *plan.Aggregate:
			next, e = n.Input, restate(e, own, n.Keys)
		case *plan.Join:
			next = sideWith(n, own)
		}
		if next == nil || e == nil {
			return o, false
		}
		o.path, n = append(o.path, n), next
	}
}

func restate(e plan.Expr, own []*plan.Column, items []plan.Named) plan.Expr {
	defined := definitions(items, plan.Steady{})
	if slices.ContainsFunc(own, func(c *plan.Column) bool { return defined[c] == nil }) {
		return nil
	}
	return plan.Substitute(e, defined)
}

// sideWith returns the input that may have all the columns, unless the join pads it with NULLs.
func sideWith(join *plan.Join, columns []*plan.Column) plan.Node {
	right, onRight := join.Right.Columns(), 0 // the left is long to list, in a chain of joins
	for _, column := range columns {
		if slices.Contains(right, column) {
			onRight++
		}
	}
	switch {
	case !join.Kind.KeepsRight() && onRight == 0:
		return join.Left
	case (join.Kind == plan.Inner || join.Kind == plan.Right) && onRight == len(columns):
		return join.Right
	default:
		return nil
	}
}

// keepsCells reports whether each row on the way still stands for one cell of the scan.
func (o origin) keepsCells() bool {
	return !slices.ContainsFunc(o.path, func(n plan.Node) bool {
		_, groups := n.(*plan.Aggregate)
		return groups
	})
}

// position brings the scan's positions on an axis up the path, which keepsCells.
func (o origin) position(axis int) *plan.Column {
	column := o.scan.Position(axis)
	for _, n := range o.path {
		if project, ok := n.(*plan.Project); ok && !slices.Contains(project.Columns(), column) {
			project.Items = append(project.Items, plan.Named{Column: column, Expr: column})
		}
	}
	return column
}
