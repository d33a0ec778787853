package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// groupsAreRuns reports whether each of an aggregate's groups, which keeps some positions of each axis together, is
// rows that follow one another in one lane of a sweep. They are if no key can come back to a value that it has left.
func (p *pass) groupsAreRuns(a *plan.Aggregate, groups []*grid.Groups, blocks *plan.Blocks) bool {
	grows := func(call *plan.AggCall) bool { return !aggregate.Bounded(call) }
	if blocks.Way != plan.Swept || a.IsDense() || a.Phase != plan.Whole || slices.ContainsFunc(a.Calls, grows) || p.state.Off.Has(shortcut.ClosedRuns) {
		return false
	}
	swept := blocks.Tiling.Fastest
	for axis, together := range groups {
		if together != nil && (axis != swept || together.Codes != nil && codesFall(together.Codes, blocks.Grid.Box[axis])) {
			return false
		}
	}
	for _, key := range a.HashedKeys() {
		n, e := sourceOf(a.Input, a.Keys[key].Expr)
		window, ok := n.(*plan.Window)
		if !ok || window.Along == nil || window.Along.Blocks != blocks || !window.Along.Swept {
			return false
		}
		c := slices.IndexFunc(window.Calls, func(call *plan.WindowCall) bool { return plan.Expr(call.Column) == e })
		if c < 0 || !goesOneWay(window, window.Calls[c]) {
			return false
		}
		// The call starts again in each partition, so a group must not span two.
		if partitions := p.partitionsOf(window.Input, window.PartitionBy, blocks.Grid)[swept]; partitions.Join(groups[swept], blocks.Grid.Box[swept]) != partitions {
			return false
		}
	}
	return true
}

func codesFall(codes []int32, positions grid.Ranges) bool {
	last := int32(0)
	for _, r := range positions {
		if codes[r.Lo] < last || !slices.IsSorted(codes[r.Lo:r.Hi]) {
			return true
		}
		last = codes[r.Hi-1]
	}
	return false
}

// sourceOf follows a column of a node down to the window that has it as a call, or to the
// expression that it names and the node whose columns that reads. It stops at other operators.
func sourceOf(n plan.Node, e plan.Expr) (plan.Node, plan.Expr) {
	column, ok := e.(*plan.Column)
	if !ok {
		return n, e
	}
	switch n := n.(type) {
	case *plan.Project:
		return sourceOf(n.Input, n.Items[slices.Index(n.Columns(), column)].Expr)
	case *plan.Filter, *plan.Blocks, *plan.Window:
		if input := *n.Inputs()[0]; slices.Contains(input.Columns(), column) {
			return sourceOf(input, e)
		}
	}
	return n, e
}

// goesOneWay reports whether a call is held as integers that, after any NULLs, never fall or never rise along a partition.
func goesOneWay(window *plan.Window, call *plan.WindowCall) bool {
	if !call.Aggregate || !call.Frame.Start.Unbounded || call.Column.Type.Layout() != types.AsInt64 {
		return false
	}
	switch aggregate.Of(&call.AggCall).Reduction {
	case aggregate.Count, aggregate.Least, aggregate.Greatest:
		return true
	case aggregate.Sum:
		return isNeverNegative(window.Input, call.Args[0])
	default:
		return call.Name == "count_if"
	}
}

// isNeverNegative reports whether an expression of a node's columns is sure to be a count, a truth value or NULL.
func isNeverNegative(n plan.Node, e plan.Expr) bool {
	if t := e.ResultType(); !t.IsInteger() {
		return t.Kind == types.Bool
	}
	n, e = sourceOf(n, e)
	switch e := e.(type) {
	case *plan.Const:
		return e.Value.Null || e.Value.Int >= 0
	case *plan.Case:
		mayBe := func(result plan.Expr) bool { return result != nil && !isNeverNegative(n, result) }
		return !mayBe(e.Else) && !slices.ContainsFunc(e.Results, mayBe)
	case *plan.Call:
		return e.Name == "cast" && isNeverNegative(n, e.Args[0])
	default:
		return false
	}
}
