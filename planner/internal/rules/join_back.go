package rules

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// leastPartition is how many rows a partition must have for its state to be small beside them.
	leastPartition = 8
	// longPartition is how many make a block too small for whole chunks, if each is from another, as with one day of each year.
	longPartition = 48
	// mostLongBlocks bounds the number of such partitions, in the cells of a block.
	mostLongBlocks = 16
)

// joinBack computes a window over whole partitions as an aggregate, which it joins to a second reading
// of the scan. Where partitions are few and span many chunks, that costs less than holding their rows.
func joinBack(p *pass, n plan.Node) plan.Node {
	window, ok := n.(*plan.Window)
	if !ok {
		for _, input := range n.Inputs() {
			*input = joinBack(p, *input)
		}
		return n
	}
	stack := []*plan.Window{window}
	for lower, ok := window.Input.(*plan.Window); ok; lower, ok = lower.Input.(*plan.Window) {
		stack = append(stack, lower)
	}
	base := stack[len(stack)-1].Input
	if !p.canReadAgain(base) {
		stack[len(stack)-1].Input = joinBack(p, base)
		return n
	}
	joined := base
	for _, window := range stack {
		var moved []*plan.WindowCall
		if moved, window.Calls = split(window.Calls, p.isWorthJoining(window, base)); moved != nil {
			var calls []*plan.AggCall
			for _, call := range moved {
				calls = append(calls, &call.AggCall)
			}
			joined = p.joinedWith(joined, base, window.PartitionBy, calls)
		}
	}
	for _, window := range slices.Backward(stack) {
		if len(window.Calls) > 0 {
			window.Input, joined = joined, window
		}
	}
	return joined
}

// canReadAgain reports whether a node only filters and projects a scan, in the same way each time.
func (p *pass) canReadAgain(n plan.Node) bool {
	switch n.(type) {
	case *plan.Scan:
		return true
	case *plan.Filter, *plan.Project:
		return !slices.ContainsFunc(n.Expressions(), func(e *plan.Expr) bool { return p.steady.IsVolatile(*e) }) && p.canReadAgain(*n.Inputs()[0])
	default:
		return false
	}
}

// isWorthJoining returns the test of a window's calls.
func (p *pass) isWorthJoining(window *plan.Window, base plan.Node) func(*plan.WindowCall) bool {
	columns := setOf(base.Columns())
	readsBase := func(calls ...*plan.WindowCall) bool {
		return !slices.ContainsFunc((&plan.Window{PartitionBy: window.PartitionBy, Calls: calls}).Expressions(), func(e *plan.Expr) bool {
			return !columns.covers(*e) || plan.IsVolatile(*e)
		})
	}
	fits := func(call *plan.WindowCall) bool {
		return call.Aggregate && window.CoversPartition(call.Frame) && !aggregate.Ordered(&call.AggCall) && !call.Sorted && readsBase(call)
	}
	g, err := plan.GridOf(base)
	if err != nil || !slices.ContainsFunc(window.Calls, fits) {
		return func(*plan.WindowCall) bool { return false }
	}
	byAxis := p.partitionsOf(base, window.PartitionBy, g)
	partitions, spansChunks, sharesChunks, uncut := countPartitions(byAxis, g.Box), false, false, true
	for axis, groups := range byAxis {
		positions := g.Box[axis]
		uncut = uncut && (groups == grid.Together || positions.Len() == 1)
		if groups != nil && len(g.Scan.Variables()) > 0 {
			edges := g.Scan.BlockEdges()[axis]
			spansChunks = spansChunks || edges.Find(positions[0].Lo) != edges.Find(positions[len(positions)-1].Hi-1)
			sharesChunks = sharesChunks || groups.Codes != nil && edges.Longest() > 1 && codesFall(groups.Codes, positions)
		}
	}
	few := partitions <= float64(p.sizes().cells) && leastPartition*partitions <= g.Box.Size()
	few = few || sharesChunks && longPartition*partitions <= g.Box.Size() && partitions <= mostLongBlocks*float64(p.sizes().cells)
	return func(call *plan.WindowCall) bool {
		if uncut { // the partitions of a plain table can be too many to count on
			return fits(call) && (len(window.PartitionBy) == 0 || len(g.Box) > 1)
		}
		return fits(call) && few && spansChunks && aggregate.Bounded(&call.AggCall)
	}
}

// joinedWith adds to the left the results of some calls for its keys, over a copy of its base.
func (p *pass) joinedWith(left, base plan.Node, keys []plan.Expr, calls []*plan.AggCall) plan.Node {
	copies := map[*plan.Column]plan.Expr{}
	grouping := &plan.Aggregate{Unary: plan.Unary{Input: readAgain(base, copies)}}
	for _, call := range calls {
		own := *call
		own.Args = slices.Clone(own.Args)
		grouping.Calls = append(grouping.Calls, &own)
	}
	var conds []plan.Expr
	for _, key := range keys {
		column := &plan.Column{Name: plan.Text(key), Type: key.ResultType()}
		same, err := function.Call("is not distinct from", key, column)
		p.fail(err)
		grouping.Keys, conds = append(grouping.Keys, plan.Named{Column: column, Expr: key}), append(conds, same)
	}
	if p.err != nil {
		return left
	}
	substitute := plan.Substituter(copies)
	for _, e := range grouping.Expressions() {
		*e = substitute(*e)
	}
	return &plan.Join{Kind: plan.Left, Left: left, Right: grouping, Cond: plan.And(conds...), OneEach: true}
}

// readAgain copies a node for which canReadAgain holds, and notes the copy of each column.
func readAgain(n plan.Node, copies map[*plan.Column]plan.Expr) plan.Node {
	copyOf := func(column *plan.Column) *plan.Column {
		if copies[column] == nil {
			copies[column] = new(*column)
		}
		return copies[column].(*plan.Column)
	}
	switch n := n.(type) {
	case *plan.Filter:
		input := readAgain(n.Input, copies)
		return filter(input, []plan.Expr{plan.Substitute(n.Cond, copies)})
	case *plan.Project:
		again := project(readAgain(n.Input, copies), slices.Clone(n.Items))
		substitute := plan.Substituter(copies)
		for i, item := range again.Items {
			again.Items[i] = plan.Named{Expr: substitute(item.Expr), Column: copyOf(item.Column)}
		}
		return again
	default:
		scan := *n.(*plan.Scan)
		scan.Reads, scan.Unread, scan.Pushed = slices.Clone(scan.Reads), slices.Clone(scan.Unread), slices.Clone(scan.Pushed)
		for _, reads := range [][]plan.Read{scan.Reads, scan.Unread} {
			for i := range reads {
				reads[i].Column = copyOf(reads[i].Column)
			}
		}
		for i, cond := range scan.Pushed {
			scan.Pushed[i] = plan.Substitute(cond, copies)
		}
		return &scan
	}
}
