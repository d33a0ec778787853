package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

// constantOrder drops from a window's order the keys of its partitions, which DISTINCT ON has there.
func constantOrder(p *pass, n plan.Node) plan.Node {
	window, ok := n.(*plan.Window)
	if !ok || slices.ContainsFunc(window.Calls, func(call *plan.WindowCall) bool { return measuresKeys(call.Frame) }) {
		return n
	}
	var defined map[*plan.Column]plan.Expr // a projection can give one value two columns
	if input, ok := window.Input.(*plan.Project); ok {
		defined = definitions(input.Items, p.steady)
	}
	restate := plan.Substituter(defined)
	_, window.OrderBy = split(window.OrderBy, func(key plan.SortKey) bool {
		return slices.ContainsFunc(window.PartitionBy, func(e plan.Expr) bool { return plan.Equal(restate(e), restate(key.Expr)) })
	})
	return n
}

// measuresKeys reports whether a frame reaches some distance, or some groups of peers, from the current row.
func measuresKeys(frame plan.Frame) bool {
	return frame.Groups || frame.Start.Value != nil || frame.End.Value != nil
}
