package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// flat is a subquery whose correlation has been taken out of its plan. For one outer
// row, its rows are the values, over the rows of right where all conds are true.
type flat struct {
	// right is nil for an aggregate without GROUP BY, whose one row is joined already.
	right  plan.Node
	conds  []plan.Expr
	values []plan.Expr
}

// flatten decorrelates a subquery's plan.
func (b *block) flatten(node plan.Node, c *correlation) (rows flat, err error) {
	rows = flat{right: node, values: plan.Exprs(node.Columns())}
	if !c.within(node) {
		return rows, nil
	}
	if total, above := totalUnder(node, c); total != nil {
		return b.flattenTotal(total, above, rows.values, c)
	}
	if list, ok := node.(*plan.Project); ok {
		rows.right, rows.values = list.Input, expressionsOf(list)
	}
	rows.conds, err = c.pull(&rows.right)
	return rows, err
}

// totalUnder finds a correlated aggregate without GROUP BY, and the operators
// above it, if those can be written as expressions of its one row.
func totalUnder(node plan.Node, c *correlation) (total *plan.Aggregate, above []plan.Node) {
	for ; c.within(node); node = *node.Inputs()[0] {
		switch node := node.(type) {
		case *plan.Aggregate:
			if len(node.Keys) > 0 {
				return nil, nil
			}
			return node, above
		case *plan.Limit:
			if !keepsFirstRow(node) {
				return nil, nil
			}
		case *plan.Join:
			if _, scalar := node.Right.(*plan.OneRow); !scalar || c.within(node.Right) {
				return nil, nil
			}
		case *plan.Project, *plan.Filter, *plan.Sort:
		default:
			return nil, nil
		}
		above = append(above, node)
	}
	return nil, nil
}

// flattenTotal groups an aggregate by its correlated equalities. An outer row without a group
// must still see the aggregate of no rows, so whatever is above is computed after the join.
func (b *block) flattenTotal(total *plan.Aggregate, above []plan.Node, values []plan.Expr, c *correlation) (flat, error) {
	conds, err := c.pullThroughGroups(total)
	if err != nil {
		return flat{}, err
	}
	b.await(plan.Left, total, conds...)

	var f formula
	var rows flat
	with := map[*plan.Column]plan.Expr{}
	for _, call := range total.Calls {
		if aggregate.Of(call).Has(aggregate.ZeroForNoRows) {
			with[call.Column] = f.call("coalesce", call.Column, bigint(0))
		}
	}
	for _, node := range slices.Backward(above) {
		switch node := node.(type) {
		case *plan.Project:
			for _, item := range node.Items {
				with[item.Column] = plan.Substitute(item.Expr, with)
			}
		case *plan.Filter:
			rows.conds = append(rows.conds, plan.Substitute(node.Cond, with))
		case *plan.Join:
			b.await(plan.Inner, node.Right)
		}
	}
	rows.values = substituteAll(values, with)
	return rows, f.err
}

func keepsFirstRow(limit *plan.Limit) bool { return limit.Skip == 0 && limit.Count != 0 }

// withDuplicates drops the DISTINCT of a correlated subquery whose duplicates do no harm.
func withDuplicates(node plan.Node, c *correlation) plan.Node {
	if groups, ok := node.(*plan.Aggregate); ok && len(groups.Calls) == 0 && c.within(node) {
		if list, ok := groups.Input.(*plan.Project); ok {
			return list
		}
	}
	return node
}
