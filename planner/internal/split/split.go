// Package split cuts an optimized plan into tasks that can run in different processes.
//
// A stream is a large scan with the filters, projections and joins that its tiles
// flow through. Each stream becomes a stage of many tasks, which share out its
// chunks, and which also do the first half of an aggregate, a top-N or a limit
// above it. A window or a quantile is a part of the stream if it leaves some axes free,
// along which the tasks are then cut. Whatever the stream is joined to, and every shared subplan, becomes a
// stage of one task: computed once, it is the same for all who read it, even if it
// sums floats or calls random(). What remains is the last stage, the merge.
package split

import (
	"context"
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/rules"
)

// stage is a plan that one task runs, or that several run on their shares of its scans.
type stage struct {
	plan    plan.Node
	drivers []*driver // none for a stage of one task
	// combine, if set, returns a plan that turns some tasks' results into one smaller result.
	combine func(results plan.Node) plan.Node
	// outputs are the tasks whose results, in this order, are the stage's.
	outputs []int
}

// cutter rewrites a plan in place, and lists the stages that it takes out, each after those that it reads.
type cutter struct {
	stages []*stage
	source map[*plan.Receive]*stage
	large  map[*plan.Scan]bool
	// free holds the windows and aggregates that run whole in each task, and the axes along which they can be cut.
	free  map[plan.Node]vec.Dims
	tasks int // that a stream should have
	err   error
}

func cutStages(ctx context.Context, state *statement.State, root plan.Node, tasks int) (*cutter, error) {
	c := &cutter{source: map[*plan.Receive]*stage{}, large: largeScans(root), free: map[plan.Node]vec.Dims{}, tasks: tasks}
	for n := range plan.Walk(root) {
		if recursive, ok := n.(*plan.Recursive); ok {
			return nil, refusal("the recursive CTE %s runs in rounds, each of which needs all of the last", recursive.Name)
		}
	}
	if len(c.large) == 0 {
		return nil, refusal("it reads no table")
	}
	c.findFreeAxes(ctx, state, root)
	for _, shared := range slices.Backward(plan.SharedIn(root)) {
		shared.Plan = c.add(&stage{plan: c.cut(shared.Plan)})
	}
	c.add(&stage{plan: c.cut(root)})
	for _, s := range c.stages {
		dropDistantPrunes(s.plan)
	}
	return c, c.err
}

// findFreeAxes fills c.free, from the scans upwards.
func (c *cutter) findFreeAxes(ctx context.Context, state *statement.State, root plan.Node) {
	var nodes []plan.Node
	for n := range plan.Walk(root) {
		nodes = append(nodes, n)
	}
	for _, n := range slices.Backward(nodes) {
		if scan, free := rules.FreeAxes(ctx, state, n); free != 0 {
			input := *n.Inputs()[0]
			if free &= c.freeBelow(input); free != 0 && slices.Equal(c.origins(input), []*plan.Scan{scan}) {
				c.free[n] = free
			}
		}
	}
}

// freeBelow returns the axes along which a stream can be cut.
func (c *cutter) freeBelow(n plan.Node) vec.Dims {
	if free, ok := c.free[n]; ok {
		return free
	}
	if inputs := c.flowsFrom(n); len(inputs) == 1 {
		return c.freeBelow(*inputs[0])
	}
	return everyAxis
}

const everyAxis = ^vec.Dims(0)

func refusal(why string, args ...any) error {
	return fault.New(fault.ErrUnsupported, "the query cannot be split into tasks: "+why, args...)
}

func (c *cutter) refuse(why string, args ...any) {
	if c.err == nil {
		c.err = refusal(why, args...)
	}
}

// add returns what reads the stage's result.
func (c *cutter) add(s *stage) plan.Node {
	receive := &plan.Receive{Out: s.plan.Columns()}
	c.stages, c.source[receive] = append(c.stages, s), s
	return receive
}

// cut returns what is left of a subplan, for one task to run, once its streams are stages.
func (c *cutter) cut(n plan.Node) plan.Node {
	if c.isStream(n) {
		return c.add(&stage{plan: n, drivers: c.detach(n)})
	}
	if inputs := n.Inputs(); len(inputs) == 1 && c.isStream(*inputs[0]) {
		if first, middle, last := halves(n); first != nil {
			stream := *inputs[0]
			return last(c.add(&stage{drivers: c.detach(stream), plan: first(stream), combine: middle}))
		}
	}
	inputs := n.Inputs()
	if join, ok := n.(*plan.Join); ok {
		if c.isStream(join.Left) {
			return c.cutOuterJoin(join)
		}
		if join.Method == plan.Lookup {
			inputs = inputs[:1]
		}
	}
	for _, input := range inputs {
		*input = c.cut(*input)
	}
	return n
}

// cutOuterJoin takes a join that keeps the rows that nothing in a stream matches. No one task
// knows which those are, so the tasks only find the stream's rows that match, and the join stays.
func (c *cutter) cutOuterJoin(join *plan.Join) plan.Node {
	volatile := slices.ContainsFunc(join.Expressions(), func(e *plan.Expr) bool { return plan.IsVolatile(*e) })
	if join.Kind == plan.Full || len(join.Keys) == 0 || volatile {
		c.refuse("this outer join needs all of %s in one place; use an inner join, or aggregate %[1]s first", nameOf(join.Left))
		return join
	}
	matches := *join
	matches.Kind, matches.Right = plan.Semi, c.broadcast(join.Right)
	join.Left, join.Right, join.Prunes = c.add(&stage{drivers: c.detach(join.Left), plan: &matches}), matches.Right, nil
	return join
}

// broadcast makes a stage of a join's side that every task of a stream reads.
func (c *cutter) broadcast(side plan.Node) plan.Node {
	if rows := sentRows(side); rows > maxSentRows {
		c.refuse("every task would need about %.0f rows of %s, and the limit is %d; join on all of its axes, or filter or aggregate it first",
			rows, nameOf(side), maxSentRows)
	}
	return c.add(&stage{plan: c.cut(side)})
}

// step puts an operator on top of an input.
type step = func(input plan.Node) plan.Node

// halves returns how to do an operator's work on a share of its input, on some
// shares' results, and on all of them. It returns nils if it needs all the rows at once.
func halves(n plan.Node) (first, middle, last step) {
	switch n := n.(type) {
	case *plan.Aggregate:
		phase := func(p plan.Phase) step {
			return func(input plan.Node) plan.Node { return aggregate.Stage(n, p, input) }
		}
		return phase(plan.Partial), phase(plan.Merge), phase(plan.Final)
	case *plan.Sort:
		// Each level evaluates the keys again.
		if n.Keep != plan.NoLimit && !slices.ContainsFunc(n.Keys, func(key plan.SortKey) bool { return plan.IsVolatile(key.Expr) }) {
			top := func(input plan.Node) plan.Node {
				return &plan.Sort{Unary: plan.Unary{Input: input}, Keys: n.Keys, Keep: n.Keep}
			}
			return top, top, top
		}
	case *plan.Limit:
		limit := func(skip, count int64) step {
			return func(input plan.Node) plan.Node {
				return &plan.Limit{Unary: plan.Unary{Input: input}, Skip: skip, Count: count}
			}
		}
		if wanted := n.Skip + n.Count; n.Count != plan.NoLimit && wanted >= 0 { // or it overflows
			return limit(0, wanted), limit(0, wanted), limit(n.Skip, n.Count)
		}
	}
	return nil, nil, nil
}

// flowsFrom returns the inputs whose rows pass through a node without meeting another task's, or nil if it does not stream.
func (c *cutter) flowsFrom(n plan.Node) []*plan.Node {
	if c.free[n] != 0 {
		return n.Inputs()
	}
	switch n := n.(type) {
	case *plan.Filter, *plan.Project, *plan.Union:
		return n.Inputs()
	case *plan.Join:
		if !n.Kind.KeepsRight() {
			return []*plan.Node{&n.Left}
		}
	}
	return nil
}

// origins returns the scans whose rows flow up to n, in order, or nil if any come from elsewhere.
func (c *cutter) origins(n plan.Node) (scans []*plan.Scan) {
	if scan, ok := n.(*plan.Scan); ok {
		return []*plan.Scan{scan}
	}
	for _, input := range c.flowsFrom(n) {
		more := c.origins(*input)
		if more == nil {
			return nil
		}
		scans = append(scans, more...)
	}
	return scans
}

func (c *cutter) isStream(n plan.Node) bool {
	return slices.ContainsFunc(c.origins(n), func(scan *plan.Scan) bool { return c.large[scan] })
}

// detach makes a stage of each side that a stream is joined to, and returns the stream's scans.
func (c *cutter) detach(n plan.Node) []*driver { return c.detachAlong(n, everyAxis) }

func (c *cutter) detachAlong(n plan.Node, free vec.Dims) (drivers []*driver) {
	if own, ok := c.free[n]; ok {
		free &= own
	}
	switch n := n.(type) {
	case *plan.Scan:
		d := newDriver(n)
		if free != everyAxis {
			d.cutOnly(free, c.tasks)
		}
		if d.count > maxBlocks {
			c.refuse("it reads more than 2^53 chunks of %s", n.Name)
		}
		return []*driver{d}
	case *plan.Join:
		if n.Method != plan.Lookup { // where each task reads just the cells that its own match
			n.Right = c.broadcast(n.Right)
		}
	}
	for _, input := range c.flowsFrom(n) {
		drivers = append(drivers, c.detachAlong(*input, free)...)
	}
	return drivers
}

// nameOf names a subplan by its first table.
func nameOf(n plan.Node) string {
	for n := range plan.Walk(n) {
		if scan, ok := n.(*plan.Scan); ok {
			return scan.Name
		}
	}
	return "a subquery"
}

// dropDistantPrunes stops joins from narrowing scans that are now in another stage.
func dropDistantPrunes(root plan.Node) {
	nodes := maps.Collect(plan.Walk(root))
	for n := range nodes {
		if join, ok := n.(*plan.Join); ok {
			join.Prunes = slices.DeleteFunc(join.Prunes, func(prune plan.Prune) bool {
				_, here := nodes[prune.Scan]
				return !here
			})
		}
	}
}
