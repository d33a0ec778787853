package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// bracketQuantiles has one quantile of a large scan read it twice, and hold only the values that are near the answer.
func bracketQuantiles(p *pass, n plan.Node) plan.Node {
	whole, ok := n.(*plan.Aggregate)
	if !ok || len(whole.Keys) > 0 || !p.canReadAgain(whole.Input) {
		return n
	}
	quantiles, _ := split(slices.Clone(whole.Calls), canBracket)
	if len(quantiles) == 0 || !p.isWorthReadingAgain(whole.Input) {
		return n
	}
	var brackets []*plan.AggCall
	for _, call := range quantiles {
		bracket := *call
		bracket.Column, bracket.Reading = &plan.Column{Name: "bracket", Type: types.Of(types.Int64)}, plan.FirstReading
		call.Args, call.Reading = append(slices.Clip(call.Args), bracket.Column), plan.SecondReading
		brackets = append(brackets, &bracket)
	}
	whole.Input = p.joinedWith(whole.Input, whole.Input, nil, brackets)
	return whole
}

func canBracket(call *plan.AggCall) bool {
	return aggregate.Of(call).Reduction == aggregate.Ranked && !call.Distinct && call.Args[0].ResultType().IsFloat() &&
		!plan.IsVolatile(call.Args[0]) && (call.Filter == nil || !plan.IsVolatile(call.Filter))
}

// isWorthReadingAgain holds for many cells, and for more if they must be fetched again.
func (p *pass) isWorthReadingAgain(input plan.Node) bool {
	const leastLocalBlocks, leastRemoteBlocks = 4, 32
	g, err := plan.GridOf(input)
	if err != nil {
		return false
	}
	blocks := g.Box.Size() / float64(p.sizes().cells)
	return blocks >= leastRemoteBlocks || blocks >= leastLocalBlocks && !g.Scan.Dataset.Remote
}
