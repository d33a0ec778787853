package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// fullMatch finds the joins that drop no cell, as that with a climatology of every month does.
// Their rows are then known to leave no gaps, so a window above can count them along a sweep.
func fullMatch(p *pass, root plan.Node) plan.Node {
	narrowed := map[*plan.Scan]bool{}
	for n := range plan.Walk(root) {
		if join, ok := n.(*plan.Join); ok {
			for _, prune := range join.Prunes {
				narrowed[prune.Scan] = true
			}
		}
	}
	return bottomUp(root, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok || join.Kind != plan.Inner || join.Layout == nil || join.Cond != nil {
			return n
		}
		left, err := plan.GridOf(join.Left)
		right, rightErr := plan.GridOf(join.Right)
		if err != nil || rightErr != nil || !right.Full || narrowed[right.Scan] {
			return n
		}
		if !slices.ContainsFunc(join.Layout, func(axis plan.LayoutAxis) bool { return !p.findsAll(join, left, axis) }) {
			join.MatchesAll, join.Prunes = true, nil
		}
		return n
	})
}

// findsAll reports whether some keys lie along one axis of the left, and have there only values that the right has.
func (p *pass) findsAll(join *plan.Join, left plan.Grid, right plan.LayoutAxis) bool {
	var exprs []plan.Expr
	var keyTypes []types.Type
	for i, k := range right.Keys {
		from, ok := locate(join.Left, join.Keys[k].Left, nil)
		if !ok || from.scan != left.Scan || from.expr.ResultType().Layout() != right.Values[i].Type.Layout() {
			return false
		}
		exprs, keyTypes = append(exprs, from.expr), append(keyTypes, right.Values[i].Type)
	}
	axis, single := singleAxis(left.Scan, &plan.Logic{Args: exprs})
	if !single || left.Scan.Dims[axis].Len > axes.MaxListed {
		return false
	}
	values, err := axes.Along(p.ctx, p.state.Session, left.Scan, exprs, axis, left.Box[axis])
	if p.failUnlessValue(err); err != nil {
		return false
	}
	table, numbers := keys.NewTable(keyTypes), make([]int32, max(right.Values[0].Len(), values[0].Len()))
	table.Insert(right.Values, right.Values[0].Len(), numbers)
	table.Find(values, values[0].Len(), numbers)
	for position := range values[0].Len() {
		for _, key := range values {
			if numbers[position] < 0 || key.IsNull(position) {
				return false
			}
		}
	}
	return true
}
