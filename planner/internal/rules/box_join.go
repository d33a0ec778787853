package rules

import "github.com/ravelsql/ravel/internal/sql/plan"

// boxJoin joins a grid to a table of regions or periods by cutting each one's
// box out of the tiles, instead of comparing cells.
func boxJoin(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || len(join.Keys) > 0 || join.Cover != nil || join.Kind != plan.Inner && join.Kind != plan.Right {
		return n
	}
	crop := &plan.Crop{Whole: join.Cond}
	_, rest := split(plan.Conjuncts(join.Cond), func(cond plan.Expr) bool {
		from, axis, ok := rangeOn(join, cond)
		if !ok || !from.keepsCells() || crop.Scan != nil && crop.Scan != from.scan {
			return false
		}
		crop.Scan = from.scan
		if crop.Conds = withCond(crop.Conds, axis, from.expr); len(crop.Conds) > len(crop.Positions) {
			crop.Positions = append(crop.Positions, from.position(axis))
		}
		return true
	})
	if crop.Scan != nil {
		join.Method, join.Crop, join.Cond = plan.Boxes, crop, plan.And(rest...)
	}
	return n
}
