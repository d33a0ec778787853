package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// joinKeys takes the equalities out of a join's condition, so that it hashes rather than loops.
func joinKeys(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok {
		return n
	}
	conds := plan.Conjuncts(join.Cond)
	keys, rest := equalities(conds, join.Right)
	for k, key := range keys {
		if function.MayFail(key.cond) {
			earlier := conds[:slices.Index(conds, key.cond)]
			keys[k].Left, keys[k].Right = p.guardedKey(key.Left, join.Left, earlier), p.guardedKey(key.Right, join.Right, earlier)
		}
	}
	join.Keys, join.Cond = keysOf(keys), plan.And(rest...)
	return n
}

// guardedKey spares a key the rows that an outer join keeps, although earlier conditions on their side leave them no match.
func (p *pass) guardedKey(key plan.Expr, side plan.Node, earlier []plan.Expr) plan.Expr {
	read := setOf(plan.ColumnsOf(key))
	// A guard that has to wait for a condition on both sides cannot run with the key.
	guards, _ := p.movable(side, earlier, guard.Set{}, setOf(side.Columns()).covers)
	if !slices.ContainsFunc(guards, read.meets) || !p.canFail(key, side) {
		return key
	}
	return plan.Where(plan.And(guards...), key)
}

type equality struct {
	plan.JoinKey
	cond plan.Expr
}

// equalities splits conditions into those that equate an expression of each side, and the rest.
func equalities(conds []plan.Expr, rightNode plan.Node) (keys []equality, rest []plan.Expr) {
	right := setOf(rightNode.Columns()) // the left is long to list, in a chain of joins
	fromLeft := func(e plan.Expr) bool { return !right.meets(e) && plan.ColumnsOf(e) != nil }
	fromRight := func(e plan.Expr) bool { return right.meets(e) && right.covers(e) }
	_, rest = split(conds, func(cond plan.Expr) bool {
		equal := callOf(cond, "=", "is not distinct from")
		if equal == nil || plan.IsVolatile(cond) {
			return false
		}
		for i, arg := range equal.Args {
			if other := equal.Args[1-i]; fromLeft(arg) && fromRight(other) {
				keys = append(keys, equality{plan.JoinKey{Left: arg, Right: other, NullsMatch: equal.Name != "="}, cond})
				return true
			}
		}
		return false
	})
	return keys, rest
}

func keysOf(equalities []equality) (keys []plan.JoinKey) {
	for _, e := range equalities {
		keys = append(keys, e.JoinKey)
	}
	return keys
}
