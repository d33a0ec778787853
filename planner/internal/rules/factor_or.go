package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// factorOr takes out of an OR the conditions that all its branches have, so that they can be keys, and move.
func factorOr(_ *pass, n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		n.Cond = factored(n.Cond)
	case *plan.Join:
		n.Cond = factored(n.Cond)
	}
	return n
}

func factored(cond plan.Expr) plan.Expr {
	var all []plan.Expr
	for _, conjunct := range plan.Conjuncts(cond) {
		if or, ok := conjunct.(*plan.Logic); ok {
			all = append(all, factorsOf(or)...)
		} else {
			all = append(all, conjunct)
		}
	}
	return plan.And(all...)
}

// factorsOf returns conditions that together are an OR.
func factorsOf(or *plan.Logic) (common []plan.Expr) {
	branches := branchesOf(or)
	for _, candidate := range slices.Clone(branches[0]) {
		same := func(cond plan.Expr) bool { return sameTest(candidate, cond) }
		lacks := func(branch []plan.Expr) bool {
			at := slices.IndexFunc(branch, same)
			return at < 0 || at > 0 && function.MayFail(candidate) // those before it may be its guards
		}
		if plan.IsVolatile(candidate) || slices.ContainsFunc(branches, lacks) {
			continue
		}
		common = append(common, candidate)
		for i, branch := range branches {
			branches[i] = slices.DeleteFunc(branch, same)
		}
	}
	if common == nil {
		return []plan.Expr{or}
	}
	rest := &plan.Logic{Or: true}
	for _, branch := range branches {
		if len(branch) == 0 {
			return common
		}
		rest.Args = append(rest.Args, plan.And(branch...))
	}
	return append(common, rest)
}

// branchesOf returns the conjuncts of each branch of an OR, and of the ORs directly inside it.
func branchesOf(or *plan.Logic) (branches [][]plan.Expr) {
	seen := map[plan.Expr]bool{}
	var visit func(plan.Expr)
	visit = func(e plan.Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if inner, ok := e.(*plan.Logic); ok && inner.Or {
			for _, arg := range inner.Args {
				visit(arg)
			}
		} else {
			branches = append(branches, plan.Conjuncts(e))
		}
	}
	visit(or)
	return branches
}

// sameTest is Equal, but takes an equality either way round.
func sameTest(a, b plan.Expr) bool {
	x, y := callOf(a, "="), callOf(b, "=")
	return plan.Equal(a, b) || x != nil && y != nil && plan.Equal(x.Args[0], y.Args[1]) && plan.Equal(x.Args[1], y.Args[0])
}
