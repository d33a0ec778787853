package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// firstRanks finds the cells that rank first by a value, such as the hottest day of each place, without sorting.
// It keeps those that equal their partition's extreme, and leaves the window only their ties to break.
func firstRanks(p *pass, n plan.Node) plan.Node {
	above, ok := n.(*plan.Filter)
	if !ok {
		return n
	}
	window, ok := above.Input.(*plan.Window)
	if !ok || len(window.OrderBy) == 0 || !keepsOnlyFirst(above.Cond, window) || !p.isAlongAxes(window, window.PartitionBy) {
		return n
	}
	key := window.OrderBy[0]
	if _, onAxes := locate(window.Input, key.Expr, nil); onAxes || key.NullsFirst || !key.Expr.ResultType().IsNumeric() {
		return n
	}
	extreme, err := aggregate.Bind(map[bool]string{false: "min", true: "max"}[key.Desc], []plan.Expr{key.Expr})
	if p.fail(err); err != nil {
		return n
	}
	reaches, err := function.Call("is not distinct from", key.Expr, extreme.Column)
	if p.fail(err); err != nil {
		return n
	}
	whole := plan.Frame{Start: plan.Bound{Unbounded: true}, End: plan.Bound{Unbounded: true}}
	extremes := &plan.Window{Unary: window.Unary, PartitionBy: slices.Clone(window.PartitionBy)}
	extremes.Calls = []*plan.WindowCall{{AggCall: *extreme, Aggregate: true, Frame: whole}}
	window.Input, window.OrderBy = project(filter(extremes, []plan.Expr{reaches}), passing(window.Input.Columns())), window.OrderBy[1:]
	if len(window.OrderBy) == 0 && window.Calls[0].Name != "row_number" {
		first := plan.Named{Column: window.Calls[0].Column, Expr: &plan.Const{Value: types.IntValue(1)}}
		above.Input = project(window.Input, append(passing(window.Input.Columns()), first))
	}
	return n
}

// keepsOnlyFirst reports whether a condition begins by requiring a window's only call, which is a rank, to be 1.
func keepsOnlyFirst(cond plan.Expr, window *plan.Window) bool {
	if len(window.Calls) != 1 || !slices.Contains([]string{"row_number", "rank", "dense_rank"}, window.Calls[0].Name) {
		return false
	}
	subject, operator, bound := comparisonOf(plan.Conjuncts(cond)[0])
	if bound == nil || subject != window.Calls[0].Column {
		return false
	}
	return bound.Value.Int == 1 && (operator == "=" || operator == "<=") || bound.Value.Int == 2 && operator == "<"
}

// isAlongAxes reports whether a window is steady and over a grid of several axes, on which some keys lie.
func (p *pass) isAlongAxes(window *plan.Window, keys []plan.Expr) bool {
	g, err := plan.GridOf(window.Input)
	if err != nil || len(g.Box) < 2 || slices.ContainsFunc(window.Expressions(), func(e *plan.Expr) bool { return p.steady.IsVolatile(*e) }) {
		return false
	}
	return !slices.ContainsFunc(keys, func(key plan.Expr) bool {
		from, ok := locate(window.Input, key, nil)
		return !ok || from.scan != g.Scan
	})
}
