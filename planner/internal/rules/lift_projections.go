package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// liftProjections moves the projection of a view or a subquery above the join
// that reads it, so that the join sees the scans below, and can use their axes.
func liftProjections(p *pass, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return p.mergeProjects(n)
	case *plan.Join:
		if !n.Kind.Pairs() {
			return n
		}
		left, liftedLeft := p.lift(n, &n.Left, n.Kind.KeepsRight())
		right, liftedRight := p.lift(n, &n.Right, n.Kind.KeepsLeft())
		if liftedLeft || liftedRight {
			return project(n, slices.Concat(left, right))
		}
	}
	return n
}

func (p *pass) mergeProjects(upper *plan.Project) plan.Node {
	lower, ok := upper.Input.(*plan.Project)
	if !ok || p.hasVolatile(lower.Items) {
		return upper
	}
	substitute := plan.Substituter(definitions(lower.Items, p.steady))
	for _, e := range upper.Expressions() {
		*e = substitute(*e)
	}
	upper.Input = lower.Input
	return upper
}

// lift takes a projection off one side, if it can, and returns the items that give that side's columns.
func (p *pass) lift(join *plan.Join, side *plan.Node, padded bool) (_ []plan.Named, lifted bool) {
	top, ok := (*side).(*plan.Project)
	if !ok || p.hasVolatile(top.Items) || !isGridOrJoin(top.Input) {
		return passing((*side).Columns()), false
	}
	// Padding with NULLs comes before a lifted expression, so only plain columns can cross it.
	if padded && slices.ContainsFunc(top.Items, func(item plan.Named) bool {
		_, plain := item.Expr.(*plan.Column)
		return !plain
	}) {
		return passing(top.Columns()), false
	}
	*side = top.Input
	substitute := plan.Substituter(definitions(top.Items, p.steady))
	for _, e := range join.Expressions() {
		*e = substitute(*e)
	}
	return top.Items, true
}

func isGridOrJoin(n plan.Node) bool {
	_, join := n.(*plan.Join)
	scan, _ := filteredScan(n)
	return join || scan != nil && !grid.IsPlainTable(scan.Dims)
}

// filteredScan returns n as a scan and the conditions on it, or nil.
func filteredScan(n plan.Node) (scan *plan.Scan, conds []plan.Expr) {
	if above, ok := n.(*plan.Filter); ok {
		n, conds = above.Input, plan.Conjuncts(above.Cond)
	}
	scan, _ = n.(*plan.Scan)
	return scan, conds
}

func (p *pass) hasVolatile(items []plan.Named) bool {
	return slices.ContainsFunc(items, func(item plan.Named) bool { return p.steady.IsVolatile(item.Expr) })
}
