package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// domain is the distinct values that the outer rows give a subquery.
// Its plan is made once it is known which rows the subquery is joined to.
type domain struct {
	values []plan.Expr
	shared *plan.Shared
	filled bool
}

func newDomain(columns []*plan.Column) *domain {
	empty := &plan.Values{Out: project(nil, copies(columns)...).Columns()}
	return &domain{values: plan.Exprs(columns), shared: &plan.Shared{Name: "outer values", Plan: empty}}
}

// fill takes the values from the rows in a slot, of which only those that meet some conditions matter. d may be nil.
func (d *domain) fill(slot *plan.Node, conds ...plan.Expr) {
	if d == nil || d.filled {
		return
	}
	d.filled = true
	slot = sourceOf(slot, inner(*slot, d.values...))
	own := setOf((*slot).Columns())
	conds = slices.DeleteFunc(slices.Clone(conds), func(cond plan.Expr) bool {
		return plan.IsVolatile(cond) || function.MayFail(cond) || slices.ContainsFunc(plan.ColumnsOf(cond), func(c *plan.Column) bool { return !own[c] })
	})
	rows, renamed := secondReading(slot)
	groups := &plan.Aggregate{Unary: plan.Unary{Input: filter(rows, substituteAll(conds, renamed)...)}}
	for i, column := range d.shared.Plan.Columns() {
		groups.Keys = append(groups.Keys, plan.Named{Column: column, Expr: plan.Substitute(d.values[i], renamed)})
	}
	d.shared.Plan = groups
}

// sourceOf goes below the joins that neither make some columns nor choose among their values.
func sourceOf(slot *plan.Node, columns []*plan.Column) *plan.Node {
	join, ok := (*slot).(*plan.Join)
	if !ok {
		return slot
	}
	has := func(side plan.Node) bool { return len(inner(side, plan.Exprs(columns)...)) == len(columns) }
	switch crosses := join.Kind == plan.Inner && join.Cond == nil; {
	case (crosses || join.Kind == plan.Left || join.Kind == plan.Single || join.Kind == plan.Mark) && has(join.Left):
		return sourceOf(&join.Left, columns)
	case crosses && has(join.Right):
		return sourceOf(&join.Right, columns)
	default:
		return slot
	}
}
