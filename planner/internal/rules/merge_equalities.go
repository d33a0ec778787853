package rules

import (
	"github.com/ravelsql/ravel/internal/function"
	"github.com/ravelsql/ravel/internal/plan"
)

// manyEqualities is where one lookup in a set beats a vectorized comparison for each.
const manyEqualities = 8

// mergeEqualities turns x = 1 OR x = 2 OR … into x IN (1, 2, …).
func mergeEqualities(_ *pass, n plan.Node) plan.Node {
	rewriteExprs(n, func(e plan.Expr) plan.Expr {
		or, ok := e.(*plan.Logic)
		if !ok || !or.Or || len(or.Args) < manyEqualities {
			return e
		}
		var subject plan.Expr
		var values []plan.Expr
		_, rest := split(or.Args, func(arg plan.Expr) bool {
			equal := callOf(arg, "=")
			if equal == nil || !isConst(equal.Args[1]) || equal.Args[0].ResultType() != equal.Args[1].ResultType() ||
				subject != nil && !plan.Equal(subject, equal.Args[0]) {
				return false
			}
			subject, values = equal.Args[0], append(values, equal.Args[1])
			return true
		})
		if len(values) < manyEqualities || plan.IsVolatile(subject) {
			return e
		}
		in, err := function.In(subject, values)
		if err != nil {
			return e
		}
		return logic(true, append(rest, in))
	})
	return n
}
