package bind

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// correlation takes the outer query's columns out of a subquery's plan, so that it can be joined.
//
// Conditions on those columns are pulled up through the plan, to become the join's. An equality passes
// any operator, as a key to group or partition by. Any other use is first made into equalities: the
// rows are joined with the domain, which is the distinct values of the outer columns, and read those.
// (T. Neumann and A. Kemper, Unnesting Arbitrary Queries, 2015.)
type correlation struct {
	formula
	outer map[*plan.Column]bool
	known map[plan.Node]bool
	// columns are the outer ones that are being pulled out, and domain is nil until their values are needed.
	columns []*plan.Column
	domain  *domain
	// widened holds the shared plans and the working tables that have copies of the columns as their last.
	widened map[any]bool
}

// tie says which of a plan's rows belong to an outer row: those that meet
// the conditions or, if copies is set instead, that have its values there.
type tie struct {
	conds  []plan.Expr
	copies []*plan.Column
}

// correlationOf takes only the columns of the query just outside. Those from further out wait for their own turn.
func correlationOf(edge *boundary) *correlation {
	c := &correlation{outer: maps.Clone(edge.used), known: map[plan.Node]bool{}, widened: map[any]bool{}}
	if further := edge.site.outer; further != nil {
		maps.DeleteFunc(c.outer, func(column *plan.Column, _ bool) bool { return further.used[column] })
	}
	return c
}

// reads reports whether any of the expressions reads an outer column.
func (c *correlation) reads(exprs ...plan.Expr) bool {
	return slices.ContainsFunc(plan.ColumnsOf(exprs...), func(column *plan.Column) bool { return c.outer[column] })
}

// inner returns those of a node's columns that the expressions read.
func inner(node plan.Node, exprs ...plan.Expr) []*plan.Column {
	own := setOf(node.Columns())
	return slices.DeleteFunc(plan.ColumnsOf(exprs...), func(column *plan.Column) bool { return !own[column] })
}

// within reports whether a plan, as it was bound, reads an outer column.
func (c *correlation) within(node plan.Node) bool {
	found, ok := c.known[node]
	if ok || len(c.outer) == 0 {
		return found
	}
	switch node := node.(type) {
	case *plan.Reuse:
		found = c.widened[node.Shared] || c.within(node.Shared.Plan)
	case *plan.Working:
		found = c.widened[node.Of]
	}
	found = found || c.reads(expressionsOf(node)...) ||
		slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return c.within(*input) })
	c.known[node] = found
	return found
}

// begin notes the outer columns that a plan reads, before they are pulled out of it.
func (c *correlation) begin(root plan.Node) {
	var exprs []plan.Expr
	for node := range plan.Walk(root) {
		exprs = append(exprs, expressionsOf(node)...)
	}
	c.columns = slices.DeleteFunc(plan.ColumnsOf(exprs...), func(column *plan.Column) bool { return !c.outer[column] })
}

// unnest removes the outer columns from a plan, and returns the conditions on which to join it.
func (c *correlation) unnest(slot *plan.Node) ([]plan.Expr, error) {
	c.begin(*slot)
	conds := c.conditions(c.pull(slot))
	return conds, c.err
}

func (c *correlation) conditions(t tie) []plan.Expr {
	if t.copies == nil {
		return t.conds
	}
	return c.pairwise("is not distinct from", plan.Exprs(t.copies), plan.Exprs(c.columns))
}

// split separates the conjuncts that read outer columns from the others. Those that
// they may guard go with them, but an equality guards none, so that it stays a key.
func (c *correlation) split(cond plan.Expr) (correlated, local []plan.Expr) {
	var guards guard.Set
	for _, conjunct := range plan.Conjuncts(cond) {
		if c.reads(conjunct) || guards.Protects(conjunct) {
			if correlated = append(correlated, conjunct); !guard.IsEquation(conjunct) {
				guards.Add(slices.DeleteFunc(plan.ColumnsOf(conjunct), func(column *plan.Column) bool { return c.outer[column] })...)
			}
		} else {
			local = append(local, conjunct)
		}
	}
	return correlated, local
}

// joinDomain makes a plan the right of a join whose left is the domain.
func (c *correlation) joinDomain(kind plan.JoinKind, slot *plan.Node, t tie) tie {
	if c.domain == nil {
		c.domain = newDomain(c.columns)
	}
	values := reuse(c.domain.shared)
	conds := substituteAll(c.conditions(t), replacing(c.columns, values.Out))
	*slot = &plan.Join{Kind: kind, Left: values, Right: *slot, Cond: plan.And(conds...)}
	return tie{copies: values.Out}
}

// withCopies gives a plan copies of the outer columns, unless it has them.
func (c *correlation) withCopies(slot *plan.Node, t tie) tie {
	if t.copies != nil {
		return t
	}
	return c.joinDomain(plan.Inner, slot, t)
}

// pullCopies is pull for a plan whose columns are taken by position. The copies come after them.
func (c *correlation) pullCopies(slot *plan.Node) {
	columns := (*slot).Columns()
	t := c.withCopies(slot, c.pull(slot))
	*slot = only(*slot, slices.Concat(columns, t.copies))
}

// readCopies has a node's expressions read the copies in place of the outer columns.
func (c *correlation) readCopies(node plan.Node, t tie) {
	substitute := plan.Substituter(replacing(c.columns, t.copies))
	for _, e := range node.Expressions() {
		*e = substitute(*e)
	}
}

// innerSide returns the subquery's side of inner = outer, or nil for a condition on outer columns alone. It fails for any other.
func (c *correlation) innerSide(cond plan.Expr) (side plan.Expr, ok bool) {
	onlyOuter := func(e plan.Expr) bool {
		return !slices.ContainsFunc(plan.ColumnsOf(e), func(column *plan.Column) bool { return !c.outer[column] })
	}
	if plan.IsVolatile(cond) || onlyOuter(cond) {
		return nil, !plan.IsVolatile(cond)
	}
	if equal, ok := cond.(*plan.Call); ok && (equal.Name == "=" || equal.Name == "is not distinct from") {
		for i, side := range equal.Args {
			if !c.reads(side) && onlyOuter(equal.Args[1-i]) {
				return side, true
			}
		}
	}
	return nil, false
}
