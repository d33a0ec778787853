package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// alignJoin has a join whose left keys are axes look each of them up alone.
// A climatology, or any table that fills a grid, is then broadcast over the left.
// Where the axes already pick one row, another key, such as tas = max, is only compared with it.
func alignJoin(p *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Method != plan.General {
		return n
	}
	onAxes, others := split(join.Keys, func(key plan.JoinKey) bool {
		_, ok := trace(join.Left, key.Left, nil)
		return ok
	})
	if onAxes == nil || others != nil && (join.Closest != nil || !isUniqueOn(join.Right, onAxes)) {
		return n
	}
	join.Method = plan.Aligned
	p.keyJoinBy(join, onAxes, others)
	return n
}

// keyJoinBy has a join find its matches by some keys, and then only compare the others.
func (p *pass) keyJoinBy(join *plan.Join, keys, others []plan.JoinKey) {
	var conds []plan.Expr
	for _, key := range others {
		equal, err := function.Call(map[bool]string{false: "=", true: "is not distinct from"}[key.NullsMatch], key.Left, key.Right)
		if p.fail(err); err != nil {
			return
		}
		conds = append(conds, equal)
	}
	join.Keys, join.Compared, join.Cond = keys, append(join.Compared, others...), plan.And(append(conds, plan.Conjuncts(join.Cond)...)...)
}

// isUniqueOn reports whether a node is an aggregate, all of whose keys are among a join's.
func isUniqueOn(n plan.Node, keys []plan.JoinKey) bool {
	exprs := make([]plan.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Right
	}
	for {
		switch node := n.(type) {
		case *plan.Aggregate:
			return !slices.ContainsFunc(node.Keys, func(key plan.Named) bool { return !slices.Contains(exprs, plan.Expr(key.Column)) })
		case *plan.Project:
			defined := definitions(node.Items, plan.Steady{})
			for i, e := range exprs {
				exprs[i] = plan.Substitute(e, defined)
			}
		case *plan.Filter:
		default:
			return false
		}
		n = *n.Inputs()[0]
	}
}
