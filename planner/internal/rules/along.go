package rules

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// tileBytes and rowTileBytes are about what a window works in for each cell of a tile: with kernels, and lane by lane.
	tileBytes, rowTileBytes = 48, 160
	// lineBytes is what working out a line takes for each of its positions.
	lineBytes = 256
	// longestLine lets a DOUBLE hold a sum of the halves of integers exactly.
	longestLine = 1 << 20
	// leastLanes is how many lanes make up for working out their line.
	leastLanes = 4
)

// partitionsOf returns, by axis, the positions that some keys of a node's rows keep together.
func (p *pass) partitionsOf(rows plan.Node, keys []plan.Expr, g plan.Grid) []*grid.Groups {
	byAxis := map[int][]plan.Expr{}
	for _, key := range keys {
		if from, ok := locate(rows, key, nil); ok && from.scan == g.Scan {
			if axis, ok := singleAxis(g.Scan, from.expr); ok {
				byAxis[axis] = append(byAxis[axis], from.expr)
			}
		}
	}
	groups := make([]*grid.Groups, len(g.Box))
	for _, axis := range axisList(g.Varying(), g.Scan) {
		if groups[axis] = grid.Together; byAxis[axis] == nil || !axes.Listable(p.state.Memory, g.Scan.Dims[axis].Len) {
			continue
		}
		numbered, err := p.numberAxis(g.Scan, axis, g.Box[axis], byAxis[axis])
		if p.failUnlessValue(err); err == nil {
			groups[axis] = groupsOf(numbered, g.Box[axis])
		}
	}
	return groups
}

// countPartitions returns how many parts of a box the groups of its axes make.
func countPartitions(byAxis []*grid.Groups, box grid.Box) float64 {
	count := 1.0
	for axis, groups := range byAxis {
		count *= float64(len(groups.Cut(box[axis], grid.Unchunked, 1)))
	}
	return count
}

// alongOf works out how a window keeps its input's grid, and what it needs for that.
func (p *pass) alongOf(window *plan.Window, g plan.Grid) (*plan.Along, need) {
	along, n := new(plan.Along), need{groups: p.partitionsOf(window.Input, window.PartitionBy, g), tileBytes: rowTileBytes}
	length := 1.0
	for axis, groups := range n.groups {
		if groups != nil {
			along.Axes, length = along.Axes|vec.Dim(axis), length*float64(g.Box[axis].Len())
		}
	}
	n.holds = slices.ContainsFunc(window.Calls, func(call *plan.WindowCall) bool { return call.Aggregate && !aggregate.Bounded(&call.AggCall) })
	tooLong := length > longestLine || length*lineBytes > float64(p.state.Memory.Share(budget.Carried))
	if tooLong || g.Box.Size() < leastLanes*length || p.state.Off.Has(shortcut.WindowKernels) {
		return along, n
	}
	l := &liner{pass: p, window: window, grid: g, axes: along.Axes}
	switch l.restate(along); {
	case along.Line == nil && l.splitsLanes():
		l.restateSplit(along)
	case along.Line == nil && length <= plan.LongestSortedLine:
		l.restateRanks(along)
	case along.Line != nil && !along.Counts && !p.state.Off.Has(shortcut.Sweeps):
		n.sweep = l.sweep(along, n.groups)
	}
	if along.Line != nil {
		n.tileBytes = tileBytes
	}
	return along, n
}

// liner restates a window in terms of its line.
type liner struct {
	*pass
	window *plan.Window
	grid   plan.Grid
	axes   vec.Dims
}

// onLine returns an expression in terms of the scan's columns, if it is the same in every lane, and never fails.
func (l *liner) onLine(e plan.Expr) (plan.Expr, bool) {
	if e == nil || isConst(e) {
		return e, true
	}
	from, ok := locate(l.window.Input, e, nil)
	if !ok || from.scan != l.grid.Scan {
		return nil, false
	}
	span, _ := from.scan.AxesOf(from.expr)
	return from.expr, span&l.grid.Varying()&^l.axes == 0 && !l.canFail(from.expr, from.scan)
}

func (l *liner) allOnLine(exprs ...*plan.Expr) (ok bool) {
	for _, e := range exprs {
		if *e, ok = l.onLine(*e); !ok {
			return false
		}
	}
	return true
}

// isPerLane reports whether an expression is the same all along each line.
func (l *liner) isPerLane(e plan.Expr) bool {
	from, ok := locate(l.window.Input, e, nil)
	if !ok || from.scan != l.grid.Scan {
		return false
	}
	span, _ := from.scan.AxesOf(from.expr)
	return span&l.axes == 0
}

// restate sets along's Line, Steps and Counts, unless some lanes differ in their order or some call has no kernel.
func (l *liner) restate(along *plan.Along) {
	line := &plan.Window{PartitionBy: l.varyingKeys(), OrderBy: slices.Clone(l.window.OrderBy)}
	if !l.allOnLine(line.Expressions()...) {
		return
	}
	holes, counts := l.grid.Holes&l.axes != 0, false
	var steps []plan.Step
	for _, call := range l.window.Calls {
		if holes && call.Name == "row_number" { // a count passes over gaps, and needs no rows moved together
			*call = *asRunningCount(call)
		}
		restated := *call
		if !l.allOnLine(&restated.Frame.Start.Value, &restated.Frame.End.Value) {
			return
		}
		step, ok := stepOf(l.window, call)
		if (!ok || !holes) && l.restateOperands(&restated) {
			step, ok = plan.OfLine, true
		}
		if !ok {
			return
		}
		counts = counts || holes && (step == plan.OfLine || step == plan.Picked || countsRows(call.Frame))
		line.Calls, steps = append(line.Calls, &restated), append(steps, step)
	}
	along.Line, along.Steps, along.Counts, along.ClosesUp = line, steps, counts, true
	for c, call := range l.window.Calls {
		along.ClosesUp = along.ClosesUp && closesUp(l.window, call, steps[c])
	}
}

// asRunningCount returns the aggregate that equals a call of row_number.
func asRunningCount(call *plan.WindowCall) *plan.WindowCall {
	return &plan.WindowCall{AggCall: plan.AggCall{Column: call.Column, Name: "count"}, Aggregate: true, Frame: plan.Frame{Start: plan.Bound{Unbounded: true}}}
}

// splitsLanes reports whether the partitions differ from lane to lane, as spells do.
func (l *liner) splitsLanes() bool {
	return !l.allOnLine((&plan.Window{PartitionBy: l.varyingKeys()}).Expressions()...)
}

// varyingKeys returns the keys of the partitions that vary along the line.
func (l *liner) varyingKeys() []plan.Expr {
	return slices.DeleteFunc(slices.Clone(l.window.PartitionBy), l.isPerLane)
}

// restateSplit is restate for a window whose lanes share their order but not their partitions.
func (l *liner) restateSplit(along *plan.Along) {
	line := &plan.Window{OrderBy: slices.Clone(l.window.OrderBy)}
	if !l.allOnLine(line.Expressions()...) {
		return
	}
	for _, call := range l.window.Calls {
		if call.Name == "row_number" {
			call = asRunningCount(call)
		}
		// Such a frame is that of the whole line, less the rows of other partitions.
		fromStart := call.Frame.Start.Unbounded && call.Frame.End.Value == nil && !countsRows(call.Frame)
		if !call.Aggregate || !fromStart || call.Distinct || call.Sorted || !aggregate.Bounded(&call.AggCall) {
			return
		}
		line.Calls = append(line.Calls, call)
	}
	l.window.Calls = line.Calls
	along.Line, along.Splits, along.Steps = line, l.varyingKeys(), slices.Repeat([]plan.Step{plan.Split}, len(line.Calls))
}

// restateRanks is restate for a window that only ranks, by a float and then by what is on the line.
func (l *liner) restateRanks(along *plan.Along) {
	order := l.window.OrderBy
	if len(order) == 0 || !order[0].Expr.ResultType().IsFloat() {
		return
	}
	line := &plan.Window{PartitionBy: l.varyingKeys(), OrderBy: slices.Clone(order[1:])}
	canSort := l.allOnLine(line.Expressions()...)
	for _, call := range l.window.Calls {
		switch call.Name {
		case "row_number":
		case "ntile":
			buckets, isConstant := call.Args[0].(*plan.Const)
			canSort = canSort && isConstant && !buckets.Value.Null && buckets.Value.Int > 0
		case "rank", "dense_rank", "percent_rank", "cume_dist":
			canSort = canSort && len(order) == 1 // peers are told by the float alone
		default:
			return
		}
	}
	if canSort {
		line.Calls = l.window.Calls
		along.Line, along.Steps = line, slices.Repeat([]plan.Step{plan.Sorted}, len(line.Calls))
	}
}

// closesUp reports whether a call's result stays the same when rows move along the line, and NULLs follow the last.
func closesUp(window *plan.Window, call *plan.WindowCall, step plan.Step) bool {
	switch step {
	case plan.OfLine:
		return false
	case plan.Picked:
		if call.Name != "lag" && call.Name != "lead" {
			return false
		}
		looksBack := (call.Args[1].(*plan.Const).Value.Int >= 0) == (call.Name == "lag")
		return looksBack || call.Args[2].(*plan.Const).Value.Null
	default:
		return !call.Frame.Range || window.CoversPartition(call.Frame)
	}
}

// restateOperands changes a call only if all that it reads is on the line.
func (l *liner) restateOperands(call *plan.WindowCall) bool {
	restated := plan.Window{Calls: []*plan.WindowCall{{AggCall: call.AggCall}}}
	restated.Calls[0].Args = slices.Clone(call.Args)
	if !l.allOnLine(restated.Expressions()...) {
		return false
	}
	call.AggCall = restated.Calls[0].AggCall
	return true
}

func countsRows(frame plan.Frame) bool { return frame.Start.Rows != 0 || frame.End.Rows != 0 }

// isShort reports whether a frame has some rows, and few enough that to move them all in each step costs less than to go lane by lane.
func isShort(frame plan.Frame) bool {
	const mostRows = 128
	start, end := frame.Start.Rows, frame.End.Rows
	return !frame.Range && !frame.Start.Unbounded && !frame.End.Unbounded && max(abs(start), abs(end)) < longestLine && start <= end && end-start < mostRows
}

// stepOf returns how to compute a call whose values differ from lane to lane.
func stepOf(window *plan.Window, call *plan.WindowCall) (step plan.Step, ok bool) {
	whole := window.CoversPartition(call.Frame)
	switch {
	case call.Aggregate && (call.Distinct || call.Sorted):
		return 0, false
	case call.Aggregate && whole:
		return plan.Accumulated, true
	case aggregate.FoldOf(call) != aggregate.Opaque:
		return plan.Folded, true
	case call.Aggregate && aggregate.Of(&call.AggCall).Reduction == aggregate.Ranked:
		return plan.Ordered, call.Args[0].ResultType().IsFloat() && isShort(call.Frame)
	case call.Aggregate:
		return plan.Accumulated, call.Frame.Start.Unbounded && aggregate.Bounded(&call.AggCall)
	default:
		varies := func(e plan.Expr) bool { return !isConst(e) }
		return plan.Picked, call.Picks() && !call.IgnoreNulls && !slices.ContainsFunc(call.Args[1:], varies)
	}
}

// sweep is how a window can take its line in steps.
type sweep struct {
	axis    int
	falling bool
	// laneBytes is about what it carries from step to step.
	laneBytes float64
}

// sweep returns nil unless the line is one axis that is stored in the window's order, or in the reverse.
func (l *liner) sweep(along *plan.Along, groups []*grid.Groups) *sweep {
	axis, single := l.axes.Only()
	if !single {
		return nil
	}
	positions, line := l.grid.Box[axis], along.Line
	for _, key := range line.PartitionBy {
		// One that also reads an axis of one position is not in the groups, so nothing says that its partitions follow one another.
		if _, grouped := singleAxis(l.grid.Scan, key); !grouped && !isConst(key) {
			return nil
		}
	}
	alongAxis := func(exprs ...plan.Expr) []*vec.Vector {
		values, err := axes.OnLine(l.ctx, l.state.Session, l.grid.Scan, exprs, l.grid.Box, l.axes)
		if err != nil {
			l.fail(err)
			return nil
		}
		return values.Cols
	}
	var keys []plan.Expr
	for _, key := range line.OrderBy {
		keys = append(keys, key.Expr)
	}
	values := alongAxis(keys...)
	if l.err != nil {
		return nil
	}
	order := axisOrderOf(line.OrderBy, values, groups[axis], positions)
	if order.rises && order.falls || order.ties > 1 && order.falls {
		return nil
	}
	reach := 0
	for c, call := range line.Calls {
		for end, bound := range []plan.Bound{call.Frame.Start, call.Frame.End} {
			switch {
			case along.Steps[c] == plan.OfLine:
			case call.Name == "lag" || call.Name == "lead":
				reach += end * int(min(abs(call.Args[1].(*plan.Const).Value.Int), int64(order.longest)))
			case bound.Unbounded:
				reach += end * order.longest
			case bound.Value != nil:
				if plan.Any(bound.Value, func(e plan.Expr) bool { return e.ResultType().Kind == types.Months }) {
					return nil // months are of unequal length, so such a frame can step back
				}
				if bounds := alongAxis(bound.Value); l.err == nil {
					reach += between(values[0], bounds[0])
				}
			case call.Frame.Range: // whose Rows, if it has any, count groups of peers
				reach += int(min(min(abs(bound.Rows), int64(order.longest))*int64(order.ties), int64(order.longest))) + end*(order.ties-1)
			default:
				reach += int(min(abs(bound.Rows), int64(order.longest)))
			}
		}
	}
	const layerBytes, fewLayers = 16, 4
	if reach > max(positions.Len()/2, 2*fewLayers) {
		return nil
	}
	return &sweep{axis, order.falls, float64(reach+fewLayers*len(line.Calls)) * layerBytes}
}

func abs(n int64) int64 { return max(n, -max(n, -1<<62)) }

// axisOrder compares the order in which an axis is stored with a window's.
type axisOrder struct {
	rises, falls bool // both are set if neither way is the window's
	// longest is the size of the largest partition, and ties that of the largest run of peers.
	longest, ties int
}

func axisOrderOf(keys []plan.SortKey, values []*vec.Vector, groups *grid.Groups, positions grid.Ranges) axisOrder {
	order, peers := axisOrder{longest: groups.Largest(positions), ties: 1}, 1
	at := grid.AppendPositions[int32](nil, positions)
	for i := 1; i < len(at); i++ {
		if groups.Codes != nil && groups.Codes[at[i]] != groups.Codes[at[i-1]] {
			if peers = 1; groups.Codes[at[i]] < groups.Codes[at[i-1]] { // a partition has come again
				return axisOrder{rises: true, falls: true}
			}
			continue
		}
		step := 0
		for k, key := range values {
			if key.IsNull(i) || key.IsNull(i-1) {
				return axisOrder{rises: true, falls: true}
			}
			if sign := compareValues(key.Value(i), key.Value(i-1)); keys[k].Desc {
				step = cmp.Or(step, -sign)
			} else {
				step = cmp.Or(step, sign)
			}
		}
		if peers++; step != 0 {
			peers = 1
		}
		order.rises, order.falls, order.ties = order.rises || step > 0, order.falls || step < 0, max(order.ties, peers)
	}
	return order
}

// compareValues orders two values of one layout, neither of them NULL.
func compareValues(a, b types.Value) int {
	if a.Type.Kind == types.Uint64 {
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.Text, b.Text))
}

// between counts the keys from the middle one to its bound, as a sample of a RANGE frame's size.
func between(keys, bounds *vec.Vector) (n int) {
	key, bound := keys.Value(keys.Len()/2), bounds.Value(keys.Len()/2)
	for i := range keys.Len() {
		if other := keys.Value(i); compareValues(other, key)*compareValues(other, bound) <= 0 {
			n++
		}
	}
	return n
}
