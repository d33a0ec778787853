package rules

import (
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// quantileTails has the percentiles near the ends of long groups keep only those ends.
func quantileTails(p *pass, n plan.Node) plan.Node {
	a, ok := n.(*plan.Aggregate)
	// Only the cells of a scan are sure to be one row each: a join can turn out to repeat them.
	if !ok || !a.IsDense() || a.Phase != plan.Whole || !p.canReadAgain(a.Input) {
		return n
	}
	g, err := plan.GridOf(a.Input)
	if err != nil {
		return n
	}
	rows := 1.0
	for axis, groups := range groupsByAxis(a, g) {
		rows *= float64(groups.Largest(g.Box[axis]))
	}
	// Shorter groups select faster side by side, from all their values.
	const longGroupsInBlock, mostRows = 64, 1 << 40
	if rows < float64(p.sizes().cells/longGroupsInBlock) || rows > mostRows {
		return n
	}
	var quantiles []*plan.AggCall
	kept := 0
	for _, call := range a.Calls {
		if canBracket(call) {
			quantiles, kept = append(quantiles, call), kept+aggregate.QuantileOf(call).Tail(int(rows))
		}
	}
	// Each has a list of its own, where together they would share one copy of everything.
	if len(quantiles) == 0 || 2*aggregate.TailRoom(kept) > int(rows) {
		return n
	}
	bound := func(rows int) {
		for _, call := range quantiles {
			call.MostRows = rows
		}
	}
	bound(int(rows))
	// A transposition holds whole groups anyway.
	wanted, _ := p.needOfAggregate(a, g, false)
	if blocks, err := p.chooseBlocks(&plan.Blocks{Unary: a.Unary, Grid: g}, []need{wanted}); err != nil || blocks.Way != plan.InPlace {
		bound(0)
	}
	return n
}
