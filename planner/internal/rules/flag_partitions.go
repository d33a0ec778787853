package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// flagPartitions keeps the grid for a window that is also partitioned by a condition on values, such as pr < 1.
// Each call is computed for the rows where that is true, false and NULL, and a row takes its own.
func flagPartitions(p *pass, n plan.Node) plan.Node {
	window, ok := n.(*plan.Window)
	if !ok {
		return n
	}
	flags, keys := split(window.PartitionBy, func(key plan.Expr) bool {
		_, onAxes := locate(window.Input, key, nil)
		return key.ResultType().Kind == types.Bool && !onAxes
	})
	canFilter := func(call *plan.WindowCall) bool { return asFiltered(call) != nil }
	if _, others := split(window.Calls, canFilter); len(flags) != 1 || others != nil || !p.isAlongAxes(window, keys) {
		return n
	}
	cases := flags
	for _, name := range []string{"not", "is null"} {
		other, err := function.Call(name, flags[0])
		if p.fail(err); err != nil {
			return n
		}
		cases = append(cases, other)
	}
	items, calls := passing(window.Input.Columns()), window.Calls
	window.PartitionBy, window.Calls = keys, nil
	for _, call := range calls {
		var results []plan.Expr
		for _, cond := range cases {
			own := asFiltered(call)
			own.Column, own.Filter = new(*call.Column), plan.And(append(plan.Conjuncts(own.Filter), cond)...)
			window.Calls, results = append(window.Calls, own), append(results, own.Column)
		}
		items = append(items, plan.Named{Column: call.Column, Expr: &plan.Case{Conds: slices.Clone(cases[:2]), Results: results[:2:2], Else: results[2]}})
	}
	return project(window, items)
}

// asFiltered returns a copy of a call to which other partitions' rows make no difference once a FILTER drops them, or nil.
func asFiltered(call *plan.WindowCall) *plan.WindowCall {
	switch {
	case call.Name == "row_number":
		return asRunningCount(call)
	case !call.Aggregate || call.Frame.Groups || countsRows(call.Frame) || !aggregate.Bounded(&call.AggCall):
		return nil
	case slices.ContainsFunc(call.Args, function.MayFail): // a FILTER would spare it some rows
		return nil
	}
	own := *call
	own.Args = slices.Clone(call.Args)
	return &own
}
