package rules

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// steadyFactors marks the sums of a product, such as x * cos(lat), of which one factor is the
// same along each row of the grid, as the group is. It then multiplies a row's sum, and not each cell.
func steadyFactors(_ *pass, n plan.Node) plan.Node {
	grouping, ok := n.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(grouping.Calls, aggregate.AddsProducts) {
		return n
	}
	g, err := plan.GridOf(grouping.Input)
	if err != nil || g.Varying() == 0 {
		return n
	}
	last := bits.Len32(uint32(g.Varying())) - 1
	varies := func(e plan.Expr) bool { return g.AxesOf(grouping.Input, e)&vec.Dim(last) != 0 }
	if slices.ContainsFunc(grouping.Keys, func(key plan.Named) bool { return varies(key.Expr) }) {
		return n
	}
	for _, call := range grouping.Calls {
		if aggregate.AddsProducts(call) {
			factors := call.Args[0].(*plan.Call).Args
			call.SteadyFactor = varies(factors[0]) != varies(factors[1])
		}
	}
	return n
}
