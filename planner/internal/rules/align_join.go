package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

// alignJoin has a join whose left keys are axes look each of them up alone.
// A climatology, or any table that fills a grid, is then broadcast over the left.
func alignJoin(_ *pass, n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok || join.Method != plan.General || len(join.Keys) == 0 {
		return n
	}
	if !slices.ContainsFunc(join.Keys, func(key plan.JoinKey) bool {
		_, onAxes := trace(join.Left, key.Left, nil)
		return !onAxes
	}) {
		join.Method = plan.Aligned
	}
	return n
}
