package aggregate

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// StateTypes returns the columns in which a call's state passes between phases.
// For a call that Deduplicates, they are one row's arguments, and a Bool that is true if there is one.
func StateTypes(call *plan.AggCall) []types.Type {
	if !Deduplicates(call) {
		return New(call).StateTypes()
	}
	var stateTypes []types.Type
	for _, arg := range call.Args {
		stateTypes = append(stateTypes, arg.ResultType())
	}
	return append(stateTypes, types.Of(types.Bool))
}

// Stage returns one phase of a whole aggregate. For a phase that takes states, the
// input has the columns of one that gives them, and the tasks' rows in the tasks' order.
func Stage(whole *plan.Aggregate, phase plan.Phase, input plan.Node) *plan.Aggregate {
	stage := &plan.Aggregate{Unary: plan.Unary{Input: input}, Keys: slices.Clone(whole.Keys), Calls: whole.Calls, Phase: phase}
	if phase.TakesStates() {
		for i, column := range input.Columns() {
			if i < len(stage.Keys) {
				stage.Keys[i].Expr = column
			} else {
				stage.StatesIn = append(stage.StatesIn, column)
			}
		}
	} else {
		stage.Dense = whole.Dense
	}
	if phase.GivesStates() {
		for c, call := range whole.Calls {
			for i, t := range StateTypes(call) {
				stage.StatesOut = append(stage.StatesOut, &plan.Column{Name: fmt.Sprintf("#%s.%d.%d", call.Name, c, i), Type: t})
			}
		}
	}
	return stage
}
