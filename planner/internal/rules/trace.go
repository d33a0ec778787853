package rules

import "github.com/ravelsql/ravel/internal/sql/plan"

// origin is an expression restated in terms of the axes of a scan further down.
type origin struct {
	scan *plan.Scan
	expr plan.Expr
	way  plan.Way
	top  plan.Node
}

// locate follows an expression of a node's columns down to the axes of one scan.
// The expression may also read columns from elsewhere, which stay as they are.
func locate(n plan.Node, e plan.Expr, elsewhere columnSet) (o origin, ok bool) {
	l := (&plan.Tracer{Elsewhere: elsewhere}).Of(n, e)
	if l.Scan == nil || l.Was(plan.Loose) {
		return o, false
	}
	_, own := split(plan.ColumnsOf(l.Expr), elsewhere.has)
	_, ok = l.Scan.AxesOf(plan.Exprs(own)...)
	return origin{l.Scan, l.Expr, l.Way, n}, ok
}

// trace is locate, but goes only where a cell that is left out of the scan takes with it just the rows made from it.
func trace(n plan.Node, e plan.Expr, elsewhere columnSet) (o origin, ok bool) {
	o, ok = locate(n, e, elsewhere)
	return o, ok && !o.way.Was(plan.Entangled)
}

// keepsCells reports whether each row still stands for one cell of the scan.
func (o origin) keepsCells() bool { return !o.way.Was(plan.Grouped) }

// position brings the scan's positions on an axis up to the node.
func (o origin) position(axis int) *plan.Column { return plan.CarryPosition(o.top, o.scan, axis) }
