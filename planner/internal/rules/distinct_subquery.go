package rules

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// fewPlainRows cost less to build a join of than to group first, where there is no grid to prune.
const fewPlainRows = 1 << 20

// distinctSubquery turns an EXISTS or an IN over many rows into a plain join
// with their distinct keys. A grid's distinct axis values cost next to nothing,
// and a plain join can be turned round, so that a few rows prune the grid.
func distinctSubquery(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind.Pairs() || estimate(join.Right) <= estimate(join.Left) {
		return n
	}
	if !hasGrid(join) && estimate(join.Right) < fewPlainRows {
		return n
	}
	keys, rest := equalities(plan.Conjuncts(join.Cond), join.Right)
	if len(keys) == 0 || len(rest) > 0 {
		return n
	}
	distinct := &plan.Aggregate{Unary: plan.Unary{Input: join.Right}}
	var on []plan.Expr
	for _, key := range keys {
		column := &plan.Column{Name: plan.Text(key.Right), Type: key.Right.ResultType()}
		distinct.Keys = append(distinct.Keys, plan.Named{Column: column, Expr: key.Right})
		on = append(on, plan.MapOperands(key.cond, func(arg plan.Expr) plan.Expr {
			if arg == key.Right {
				return column
			}
			return arg
		}))
	}
	if join.Kind == plan.Semi {
		return &plan.Join{Kind: plan.Inner, Left: join.Left, Right: distinct, Cond: plan.And(on...)}
	}
	present := &plan.Column{Name: "present", Type: types.Of(types.Bool)}
	marked := project(distinct, append(passing(distinct.Columns()), plan.Named{Column: present, Expr: boolean(true)}))
	outer := &plan.Join{Kind: plan.Left, Left: join.Left, Right: marked, Cond: plan.And(on...)}
	test, err := function.Call(map[plan.JoinKind]string{plan.Anti: "is null", plan.Mark: "is not null"}[join.Kind], present)
	switch {
	case err != nil:
		return n
	case join.Kind == plan.Anti:
		return filter(outer, []plan.Expr{test})
	default:
		return project(outer, append(passing(join.Left.Columns()), plan.Named{Column: join.Mark, Expr: test}))
	}
}

func hasGrid(root plan.Node) bool {
	for n := range plan.Walk(root) {
		switch n := n.(type) {
		case *plan.Reuse:
			return true // or may have
		case *plan.Scan:
			if !grid.IsPlainTable(n.Dims) {
				return true
			}
		}
	}
	return false
}
