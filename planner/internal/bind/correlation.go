package bind

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// correlation finds the outer query's columns in a subquery's plan, and moves them out.
type correlation struct {
	outer map[*plan.Column]bool
	known map[plan.Node]bool
}

// reads reports whether any of the expressions reads an outer column.
func (c *correlation) reads(exprs ...plan.Expr) bool {
	return slices.ContainsFunc(plan.ColumnsOf(exprs...), func(column *plan.Column) bool { return c.outer[column] })
}

// inner returns the subquery's own columns that the expressions read.
func (c *correlation) inner(exprs ...plan.Expr) []*plan.Column {
	return slices.DeleteFunc(plan.ColumnsOf(exprs...), func(column *plan.Column) bool { return c.outer[column] })
}

// within reports whether a plan, as it was bound, reads an outer column.
func (c *correlation) within(node plan.Node) bool {
	found, ok := c.known[node]
	if ok || len(c.outer) == 0 {
		return found
	}
	if reader, ok := node.(*plan.Reuse); ok {
		found = c.within(reader.Shared.Plan)
	}
	found = found || c.reads(expressionsOf(node)...) ||
		slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return c.within(*input) })
	c.known[node] = found
	return found
}

// split separates the conjuncts that read outer columns from the others. Those that they may guard
// go with them, but an equality guards none: under an aggregate, nothing else could be pulled out.
func (c *correlation) split(cond plan.Expr) (correlated, local []plan.Expr) {
	var guards guard.Set
	for _, conjunct := range plan.Conjuncts(cond) {
		if c.reads(conjunct) || guards.Protects(conjunct) {
			if correlated = append(correlated, conjunct); !guard.IsEquation(conjunct) {
				guards.Add(c.inner(conjunct)...)
			}
		} else {
			local = append(local, conjunct)
		}
	}
	return correlated, local
}

// pull removes the correlated conditions from a plan, and returns them as conditions on its output.
func (c *correlation) pull(slot *plan.Node) ([]plan.Expr, error) {
	if !c.within(*slot) {
		return nil, nil
	}
	switch node := (*slot).(type) {
	case *plan.Filter:
		conds, err := c.pull(&node.Input)
		correlated, local := c.split(node.Cond)
		*slot = filter(node.Input, local...)
		return append(conds, correlated...), err
	case *plan.Project:
		conds, err := c.pullInput(node, "the select list of a derived table, or of a query with DISTINCT, ORDER BY or LIMIT")
		listed := setOf(node.Columns())
		missing := slices.DeleteFunc(c.inner(conds...), func(column *plan.Column) bool { return listed[column] })
		node.Items = append(node.Items, only(nil, missing).Items...)
		return conds, err
	case *plan.Sort:
		return c.pull(&node.Input)
	case *plan.Join:
		return c.pullThroughJoin(node)
	case *plan.Aggregate:
		if len(node.Keys) == 0 {
			return nil, refuseCorrelation("a nested aggregate without GROUP BY")
		}
		return c.pullThroughGroups(node)
	case *plan.Window:
		conds, err := c.pullInput(node, "a window function")
		keys, keyErr := c.partitionKeys(conds, "a window function")
		node.PartitionBy = append(node.PartitionBy, keys...)
		return conds, cmp.Or(err, keyErr)
	case *plan.Limit:
		return c.pullThroughLimit(slot, node)
	case *plan.Union:
		return nil, refuseCorrelation("a UNION or VALUES")
	default:
		return nil, refuseCorrelation("a nested subquery, or a CTE that is used twice")
	}
}

// pullInput pulls the conditions from below a node whose own expressions must not be correlated.
func (c *correlation) pullInput(node plan.Node, what string) ([]plan.Expr, error) {
	if c.reads(expressionsOf(node)...) {
		return nil, refuseCorrelation(what)
	}
	return c.pull(node.Inputs()[0])
}

func (c *correlation) pullThroughJoin(join *plan.Join) ([]plan.Expr, error) {
	own, local := c.split(join.Cond)
	padsLeft := join.Kind == plan.Right || join.Kind == plan.Full
	keepsRight := join.Kind == plan.Inner || join.Kind == plan.Right
	if own != nil && join.Kind != plan.Inner || padsLeft && c.within(join.Left) || !keepsRight && c.within(join.Right) {
		return nil, refuseCorrelation("an outer join, INTERSECT, EXCEPT or a nested subquery")
	}
	join.Cond = plan.And(local...)
	left, leftErr := c.pull(&join.Left)
	right, rightErr := c.pull(&join.Right)
	return slices.Concat(left, right, own), cmp.Or(leftErr, rightErr)
}

// pullThroughGroups makes the inner side of each correlated equality a group key.
func (c *correlation) pullThroughGroups(node *plan.Aggregate) ([]plan.Expr, error) {
	conds, err := c.pullInput(node, "GROUP BY or the argument of an aggregate function")
	if err != nil {
		return nil, err
	}
	for i, cond := range conds {
		inner, err := c.innerSide(cond, "an aggregate or DISTINCT")
		if err != nil {
			return nil, err
		}
		if inner == nil {
			continue
		}
		k := slices.IndexFunc(node.Keys, func(key plan.Named) bool { return plan.Equal(key.Expr, inner) })
		if k < 0 {
			k, node.Keys = len(node.Keys), append(node.Keys, named(labelOf(inner, "key"), inner))
		}
		conds[i] = plan.MapOperands(cond, func(side plan.Expr) plan.Expr {
			if side == inner {
				return node.Keys[k].Column
			}
			return side
		})
	}
	return conds, nil
}

// pullThroughLimit numbers the rows that each outer row would see, and filters on that.
func (c *correlation) pullThroughLimit(slot *plan.Node, limit *plan.Limit) ([]plan.Expr, error) {
	conds, err := c.pull(&limit.Input)
	keys, keyErr := c.partitionKeys(conds, "LIMIT")
	if err = cmp.Or(err, keyErr); err != nil || keys == nil {
		return conds, err
	}
	input, order := limit.Input, []plan.SortKey(nil)
	if sorted, ok := input.(*plan.Sort); ok {
		input, order = sorted.Input, sorted.Keys
	}
	rows, number := numbered(input, keys, order)
	var f formula
	var kept []plan.Expr
	if limit.Skip > 0 {
		kept = append(kept, f.call(">", number, bigint(limit.Skip)))
	}
	if limit.Count != plan.NoLimit {
		kept = append(kept, f.call("<=", number, bigint(limit.Skip+limit.Count)))
	}
	*slot = filter(rows, kept...)
	return conds, f.err
}

// partitionKeys returns the inner sides of correlated equalities.
func (c *correlation) partitionKeys(conds []plan.Expr, what string) ([]plan.Expr, error) {
	keys, err := mapAll(conds, func(cond plan.Expr) (plan.Expr, error) { return c.innerSide(cond, what) })
	if keys = slices.DeleteFunc(keys, func(key plan.Expr) bool { return key == nil }); len(keys) == 0 {
		return nil, err
	}
	return keys, nil
}

// innerSide returns the subquery's side of inner = outer, or nil for a condition on outer columns alone.
func (c *correlation) innerSide(cond plan.Expr, what string) (plan.Expr, error) {
	if len(c.inner(cond)) == 0 {
		return nil, nil
	}
	if equal, ok := cond.(*plan.Call); ok && (equal.Name == "=" || equal.Name == "is not distinct from") {
		for i, side := range equal.Args {
			if !c.reads(side) && len(c.inner(equal.Args[1-i])) == 0 {
				return side, nil
			}
		}
	}
	return nil, fault.New(fault.ErrUnsupported, "a subquery with %s can be correlated only by equalities; write it as a join", what)
}

func refuseCorrelation(where string) error {
	return fault.New(fault.ErrUnsupported, "a correlated subquery cannot use the outer query's columns in %s; write it as a join", where)
}
