package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/budget"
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

// isWorthReadingAgain holds for many cells. If they are remote, they must be too many to hold.
func (p *pass) isWorthReadingAgain(input plan.Node) bool {
	const heldBytes = 24 // for each value, while lists grow and merge
	g, err := plan.GridOf(input)
	if err != nil || g.Box.Size() < 4*float64(p.sizes().cells) {
		return false
	}
	return !g.Scan.Dataset.Remote || g.Box.Size()*heldBytes > float64(p.state.Memory.Share(budget.GroupTables))
}
