package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// lookupJoin joins two grids without holding either: where the keys give a
// position on every axis of the right, each left tile reads just its own cells.
func lookupJoin(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok {
		return n
	}
	keyAxes := lookupAxes(join, join.Keys)
	if keyAxes == nil {
		return n
	}
	scan, conds := filteredScan(join.Right)
	if _, isBox := scan.Selection.Hull(scan.Bounds()); !isBox {
		conds = slices.Concat(scan.Pushed, conds)
	}
	for k := range join.Keys {
		join.Keys[k].Axis = keyAxes[k]
	}
	join.Method, join.Right, join.Cond = plan.Lookup, scan, plan.And(slices.Concat(conds, plan.Conjuncts(join.Cond))...)
	return n
}

// lookupAxes returns the right scan's axis for each key, or nil if the join cannot be a lookup.
func lookupAxes(join *plan.Join, keys []plan.JoinKey) []int {
	scan, _ := filteredScan(join.Right)
	if scan == nil || len(keys) == 0 || join.Kind.KeepsRight() || join.Closest != nil {
		return nil
	}
	keyAxes, follows := make([]int, len(keys)), make([]vec.Dims, len(scan.Dims))
	var left *plan.Scan
	for k, key := range keys {
		axis, onAxis := singleAxis(scan, key.Right)
		from, traced := trace(join.Left, key.Left, nil)
		if !onAxis || !traced || !from.keepsCells() || left != nil && from.scan != left || scan.Dims[axis].Len > axes.MaxListed {
			return nil
		}
		span, _ := from.scan.AxesOf(from.expr)
		left, keyAxes[k], follows[axis] = from.scan, axis, follows[axis]|span
	}
	hull, _ := scan.Selection.Hull(scan.Bounds())
	var taken vec.Dims
	for axis, span := range follows {
		// Two axes that follow one, as for a list of stations, would read a square to use its diagonal.
		if hull == nil || span&taken != 0 || span == 0 && hull[axis].Len() > 1 {
			return nil
		}
		taken |= span
	}
	return keyAxes
}
