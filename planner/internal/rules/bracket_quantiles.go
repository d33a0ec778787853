package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// bracketQuantiles has the quantiles of very large groups read their scan twice, and hold only the values that are near the answer.
func bracketQuantiles(p *pass, n plan.Node) plan.Node {
	whole, ok := n.(*plan.Aggregate)
	if !ok || !p.canReadAgain(whole.Input) {
		return n
	}
	quantiles, _ := split(slices.Clone(whole.Calls), canBracket)
	if len(quantiles) == 0 || !p.isWorthReadingAgain(whole, quantiles) {
		return n
	}
	var brackets []*plan.AggCall
	for _, call := range quantiles {
		bracket := *call
		bracket.Column, bracket.Reading = &plan.Column{Name: "bracket", Type: types.Of(types.Int64)}, plan.FirstReading
		call.Args, call.Reading = append(slices.Clip(call.Args), bracket.Column), plan.SecondReading
		brackets = append(brackets, &bracket)
	}
	whole.Input = p.joinedWith(whole.Input, whole.Input, whole.KeyExprs(), brackets)
	return whole
}

func canBracket(call *plan.AggCall) bool {
	return aggregate.Of(call).Reduction == aggregate.Ranked && !call.Distinct && call.Args[0].ResultType().IsFloat() &&
		!plan.IsVolatile(call.Args[0]) && (call.Filter == nil || !plan.IsVolatile(call.Filter))
}

// isWorthReadingAgain holds for many cells in each group, and for more if that costs time: where they must be
// fetched again, or where blocks would share one copy among several quantiles, or keep only a tail.
func (p *pass) isWorthReadingAgain(a *plan.Aggregate, quantiles []*plan.AggCall) bool {
	const leastBlocks, leastCostlyBlocks, sample = 4, 32, 1000
	g, err := plan.GridOf(a.Input)
	offAxis := func(key plan.Named) bool {
		from, ok := locate(a.Input, key.Expr, nil)
		if ok {
			_, ok = singleAxis(from.scan, from.expr)
		}
		return !ok
	}
	if err != nil || slices.ContainsFunc(a.Keys, offAxis) {
		return false
	}
	blocks := g.Box.Size() / float64(p.sizes().cells) / countPartitions(p.partitionsOf(a.Input, a.KeyExprs(), g), g.Box)
	hasTail := 2*aggregate.TailRoom(aggregate.QuantileOf(quantiles[0]).Tail(sample)) <= sample
	isCostly := g.Scan.Dataset.Remote || len(a.Keys) > 0 && (len(quantiles) > 1 || hasTail)
	return blocks >= leastCostlyBlocks || blocks >= leastBlocks && !isCostly
}
