package bind

import (
	"slices"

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

// flatten unnests a subquery. What its plan ends with is computed after the join where
// it can be, since there the outer row is at hand, and no domain has to be read for it.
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
	rows.conds, err = c.unnest(&rows.right)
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

// flattenTotal groups an aggregate by what ties it to the outer row. An outer row without a group
// must still see the aggregate of no rows, so whatever is above is computed after the join.
func (b *block) flattenTotal(total *plan.Aggregate, above []plan.Node, values []plan.Expr, c *correlation) (flat, error) {
	c.begin(total)
	conds := c.conditions(c.pullThroughGroups(total))
	b.await(plan.Left, total, c.domain, conds...)

	var rows flat
	with := map[*plan.Column]plan.Expr{}
	for _, call := range total.Calls {
		with[call.Column] = c.orNoRows(call)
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
			b.await(plan.Inner, node.Right, nil)
		}
	}
	rows.values = substituteAll(values, with)
	return rows, c.err
}

func keepsFirstRow(limit *plan.Limit) bool { return limit.Skip == 0 && limit.Count != 0 }
