package rules

import "github.com/ravelsql/ravel/internal/plan"

// joinKeys takes the equalities out of a join's condition, so that it hashes rather than loops.
func joinKeys(_ *pass, n plan.Node) plan.Node {
	if join, ok := n.(*plan.Join); ok {
		keys, rest := equalities(plan.Conjuncts(join.Cond), join.Left, join.Right)
		join.Keys, join.Cond = keysOf(keys), plan.And(rest...)
	}
	return n
}

type equality struct {
	plan.JoinKey
	cond plan.Expr
}

// equalities splits conditions into those that equate an expression of each side, and the rest.
func equalities(conds []plan.Expr, leftNode, rightNode plan.Node) (keys []equality, rest []plan.Expr) {
	left, right := setOf(leftNode.Columns()), setOf(rightNode.Columns())
	from := func(side columnSet, e plan.Expr) bool { return side.covers(e) && side.meets(e) }
	_, rest = split(conds, func(cond plan.Expr) bool {
		equal := callOf(cond, "=", "is not distinct from")
		if equal == nil || plan.IsVolatile(cond) {
			return false
		}
		for i, arg := range equal.Args {
			if other := equal.Args[1-i]; from(left, arg) && from(right, other) {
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
