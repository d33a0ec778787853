package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// foldConstants computes at planning time whatever reads no column. What fails
// is left as it is, since the query may never come to it.
func foldConstants(_ *pass, n plan.Node) plan.Node {
	rewriteExprs(n, fold)
	return n
}

// rewriteExprs applies a rewrite to all of a node's expressions, operands first.
func rewriteExprs(n plan.Node, rewrite func(plan.Expr) plan.Expr) {
	done := map[plan.Expr]plan.Expr{}
	var visit func(plan.Expr) plan.Expr
	visit = func(e plan.Expr) plan.Expr {
		if isConst(e) {
			return e
		}
		if done[e] == nil {
			done[e] = rewrite(plan.MapOperands(e, visit))
		}
		return done[e]
	}
	for _, e := range n.Expressions() {
		*e = visit(*e)
	}
}

func fold(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Column:
		return e
	case *plan.Call:
		if e.Volatile {
			return e
		}
	case *plan.Logic:
		if slices.ContainsFunc(e.Args, func(arg plan.Expr) bool { return isBool(arg, e.Or) }) {
			return boolean(e.Or)
		}
		if neutral, rest := split(e.Args, func(arg plan.Expr) bool { return isBool(arg, !e.Or) }); neutral != nil && rest != nil {
			return logic(e.Or, rest)
		}
	}
	if slices.ContainsFunc(plan.Operands(e), func(operand plan.Expr) bool { return !isConst(operand) }) {
		return e
	}
	value, err := eval.Constant(e)
	if err != nil {
		return e
	}
	return &plan.Const{Value: value}
}

func logic(or bool, args []plan.Expr) plan.Expr {
	if len(args) == 1 {
		return args[0]
	}
	return &plan.Logic{Or: or, Args: args}
}
