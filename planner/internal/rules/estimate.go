package rules

import (
	"math"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

// guessedShare is the part of its input that a filter or a grouping is taken to keep.
const guessedShare = 0.25

// guessedWorking is the rows that a round of a recursion is taken to start from.
const guessedWorking = 100

// estimate returns a node's number of rows: exactly for a scan, and roughly above it.
func estimate(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		return n.Selection.Count(n.Bounds())
	case *plan.Filter:
		return estimate(n.Input) * guessedShare
	case *plan.Aggregate:
		return estimateGroups(n)
	case *plan.Limit:
		if n.Count != plan.NoLimit {
			return min(float64(n.Count), estimate(n.Input))
		}
	case *plan.Working:
		return guessedWorking
	case *plan.OneRow:
		return 1
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.Reuse:
		if n.Shared.Rows == nil { // or a chain in which each reads the last twice would double at every step
			n.Shared.Rows = new(estimate(n.Shared.Plan))
		}
		return *n.Shared.Rows
	case *plan.Join:
		switch {
		case n.Kind > plan.Full:
			return estimate(n.Left)
		case n.Cond == nil && n.Keys == nil:
			return estimate(n.Left) * estimate(n.Right)
		default:
			return max(estimate(n.Left), estimate(n.Right))
		}
	}
	rows := 0.0
	for _, input := range n.Inputs() {
		rows += estimate(*input)
	}
	return rows
}

func estimateGroups(n *plan.Aggregate) float64 {
	if len(n.Keys) == 0 {
		return 1
	}
	groups, keys := math.Inf(1), new(plan.Logic)
	for _, key := range n.Keys {
		keys.Args = append(keys.Args, key.Expr)
	}
	if from, ok := trace(n.Input, keys, nil); ok {
		span, _ := from.scan.AxesOf(from.expr)
		groups = 1
		for _, axis := range axisList(span, from.scan) {
			groups *= float64(from.scan.Dims[axis].Len)
		}
	}
	return min(groups, estimate(n.Input)*guessedShare)
}
