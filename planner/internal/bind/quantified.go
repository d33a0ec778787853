package bind

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// anyOf binds x < ANY (query) and the like, but for equality. The least and the greatest value decide.
func (s site) anyOf(e *ast.In) (plan.Expr, error) {
	x, err := s.expr(e.Expr)
	if err != nil {
		return nil, err
	}
	node, c, err := s.subplan(e.Query, 1)
	if err != nil {
		return nil, err
	}
	value, total := node.Columns()[0], &plan.Aggregate{Unary: plan.Unary{Input: node}}
	for _, name := range []string{"min", "max", "count", "count"} {
		args := []plan.Expr{value}
		if len(total.Calls) == 3 {
			args = nil
		}
		call, err := aggregate.Bind(name, args)
		if err != nil {
			return nil, err
		}
		total.Calls = append(total.Calls, call)
	}
	rows, err := s.flatten(total, c)
	if err != nil {
		return nil, err
	}
	if rows.right != nil {
		s.await(plan.Inner, &plan.OneRow{Unary: plan.Unary{Input: total}}, nil)
	}
	var f formula
	least, greatest, known, all := rows.values[0], rows.values[1], rows.values[2], rows.values[3]
	some := or(f.call(e.Operator, x, least), f.call(e.Operator, x, greatest))
	unknown := plan.And(f.call(">", all, bigint(0)), or(f.call("is null", x), f.call("<", known, all)))
	return &plan.Case{Conds: []plan.Expr{some, unknown}, Results: []plan.Expr{boolean(true), null(types.Of(types.Bool))}, Else: boolean(false)}, f.err
}
