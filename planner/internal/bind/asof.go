package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// asOf makes a join take, of the right rows that match, only the closest by its one inequality.
func asOf(join *plan.Join, leftColumns, rightColumns []*plan.Column) error {
	left, right := setOf(leftColumns), setOf(rightColumns)
	from := func(e plan.Expr, own, other map[*plan.Column]bool) bool {
		columns := plan.ColumnsOf(e)
		return slices.ContainsFunc(columns, func(c *plan.Column) bool { return own[c] }) && !slices.ContainsFunc(columns, func(c *plan.Column) bool { return other[c] })
	}
	mirrored := map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<="}
	var rest []plan.Expr
	var found []*plan.Closest
	for _, cond := range plan.Conjuncts(join.Cond) {
		compare, ok := cond.(*plan.Call)
		if !ok || mirrored[compare.Name] == "" {
			rest = append(rest, cond)
			continue
		}
		switch a, b, err := function.Sides(compare); {
		case err != nil:
			return err
		case from(a, left, right) && from(b, right, left):
			found = append(found, &plan.Closest{Left: a, Operator: compare.Name, Right: b})
		case from(b, left, right) && from(a, right, left):
			found = append(found, &plan.Closest{Left: b, Operator: mirrored[compare.Name], Right: a})
		default:
			rest = append(rest, cond)
		}
	}
	if len(found) != 1 {
		return fault.New(fault.ErrQuery, "an ASOF JOIN needs one inequality between its sides, as in a.time >= b.time, and this has %d", len(found))
	}
	found[0].Required = join.Kind == plan.Inner
	join.Kind, join.Closest, join.Cond = plan.Single, found[0], plan.And(rest...)
	return nil
}
