package rules

import (
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// wideTiles lets an aggregate of axes alone take the grid in a few huge tiles,
// so that COUNT(*) or MAX(time) costs an axis at most, and not the cells.
func wideTiles(p *pass, n plan.Node) plan.Node {
	grouping, ok := n.(*plan.Aggregate)
	if !ok {
		return n
	}
	input, defined := grouping.Input, map[*plan.Column]plan.Expr(nil)
	if project, ok := input.(*plan.Project); ok && !p.hasVolatile(project.Items) {
		input, defined = project.Input, definitions(project.Items, p.steady)
	}
	scan, ok := input.(*plan.Scan)
	if !ok || len(scan.Variables()) > 0 {
		return n
	}
	spanOf := func(exprs ...plan.Expr) vec.Dims {
		span, onAxes := scan.AxesOf(plan.Substitute(&plan.Logic{Args: exprs}, defined))
		ok = ok && onAxes
		return span
	}
	var keys vec.Dims
	for _, axis := range grouping.Dense {
		keys |= spanOf(axis.Position)
	}
	for _, key := range grouping.HashedKeys() {
		keys |= spanOf(grouping.Keys[key].Expr)
	}
	spans := []vec.Dims{keys}
	for _, call := range grouping.Calls {
		ok = ok && aggregate.Weighable(call)
		spans = append(spans, keys|spanOf(call.Args...)|spanOf(plan.Conjuncts(call.Filter)...))
	}
	if ok {
		scan.Spans = spans
	}
	return n
}
