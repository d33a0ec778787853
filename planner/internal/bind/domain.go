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

// secondReading returns the same rows as a slot has, under new columns. They are computed again
// if that gives the same, so that a grid stays a grid, and otherwise both readers share them.
func secondReading(slot *plan.Node) (plan.Node, map[*plan.Column]plan.Expr) {
	renamed := map[*plan.Column]plan.Expr{}
	if again := replica(*slot, renamed); again != nil {
		return again, renamed
	}
	columns := (*slot).Columns()
	shared := &plan.Shared{Name: "outer rows", Plan: project(*slot, copies(columns)...)}
	*slot = &plan.Reuse{Shared: shared, Out: columns}
	reader := reuse(shared)
	return reader, replacing(columns, reader.Out)
}

// replica copies a plan that has just been bound, and notes its new columns. It returns nil if two runs could disagree.
func replica(node plan.Node, renamed map[*plan.Column]plan.Expr) plan.Node {
	fresh := func(column *plan.Column) *plan.Column {
		if renamed[column] == nil {
			renamed[column] = new(*column)
		}
		return renamed[column].(*plan.Column)
	}
	all := func(columns []*plan.Column) []*plan.Column {
		columns = slices.Clone(columns)
		for i, column := range columns {
			columns[i] = fresh(column)
		}
		return columns
	}
	switch n := node.(type) {
	case *plan.Scan:
		scan := *n
		scan.Reads, node = slices.Clone(n.Reads), &scan
		for i, read := range n.Reads {
			scan.Reads[i].Column = fresh(read.Column)
		}
	case *plan.Filter:
		node = new(*n)
	case *plan.Project:
		list := project(n.Input, slices.Clone(n.Items)...)
		for i, item := range n.Items {
			list.Items[i].Column = fresh(item.Column)
		}
		node = list
	case *plan.Join:
		if n.Mark != nil || n.Closest != nil {
			return nil
		}
		node = new(*n)
	case *plan.Union:
		node = &plan.Union{Out: all(n.Out), Branches: slices.Clone(n.Branches)}
	case *plan.Reuse:
		node = &plan.Reuse{Shared: n.Shared, Out: all(n.Out)}
	default:
		return nil
	}
	for _, input := range node.Inputs() {
		if *input = replica(*input, renamed); *input == nil {
			return nil
		}
	}
	substitute := plan.Substituter(renamed)
	for _, e := range node.Expressions() {
		if *e = substitute(*e); plan.IsVolatile(*e) {
			return nil
		}
	}
	return node
}
