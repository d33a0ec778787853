package split

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// fanIn is the most results that one task of a tree combines.
const fanIn = 8

// Cut is a query as tasks. Every process that plans the query over the same metadata arrives at the same Cut.
type Cut struct {
	// Fingerprint is a hash of the plan, and of the metadata and axes that it relies on.
	Fingerprint string
	// Tasks come after those that they read. The last is the merge, which gives the query's result.
	Tasks []Task

	stages []*stage
	source map[*plan.Receive]*stage
}

// Task is one piece of a query.
type Task struct {
	// Stage is the same for the tasks that share out one scan, or combine their results.
	Stage int
	// Inputs are the tasks whose results it reads.
	Inputs []int
	// Shared is set if all who read its result must read the same run's.
	Shared bool

	part, parts int // no parts in a task that combines others
}

// New cuts a plan, which it rewrites in place, so that each large scan has at most n tasks.
func New(ctx context.Context, state *statement.State, root plan.Node, n int) (*Cut, error) {
	hash, err := fingerprint(ctx, state.Session, root)
	if err != nil {
		return nil, err
	}
	stages, err := cutStages(ctx, state, root, n)
	if err != nil {
		return nil, err
	}
	c := &Cut{Fingerprint: hash, stages: stages.stages, source: stages.source}
	for number := range c.stages {
		c.schedule(number, n, cmp.Or(state.Knobs.FanIn, fanIn))
	}
	return c, nil
}

func (c *Cut) schedule(number, n, fanIn int) {
	s := c.stages[number]
	var inputs []int
	for _, receive := range receives(s.plan) {
		inputs = append(inputs, c.source[receive].outputs...)
	}
	parts := int(max(1, min(int64(n), s.blocks())))
	for part := range parts {
		s.outputs = append(s.outputs, c.add(Task{Inputs: inputs, Shared: s.drivers == nil, Stage: number, part: part, parts: parts}))
	}
	// Only neighbours are combined, which keeps the rows in order.
	for s.combine != nil && len(s.outputs) > fanIn {
		var level []int
		for group := range slices.Chunk(s.outputs, fanIn) {
			if len(group) == 1 {
				level = append(level, group[0])
			} else {
				level = append(level, c.add(Task{Inputs: group, Stage: number}))
			}
		}
		s.outputs = level
	}
}

func (c *Cut) add(t Task) int {
	c.Tasks = append(c.Tasks, t)
	return len(c.Tasks) - 1
}

func receives(root plan.Node) (all []*plan.Receive) {
	for n := range plan.Walk(root) {
		if receive, ok := n.(*plan.Receive); ok {
			all = append(all, receive)
		}
	}
	return all
}

// Plan returns a task's plan, and the tasks that each Receive in it reads. A Cut can be asked only once.
func (c *Cut) Plan(task int) (plan.Node, map[*plan.Receive][]int) {
	t := c.Tasks[task]
	s := c.stages[t.Stage]
	if t.parts == 0 {
		results := &plan.Receive{Out: s.plan.Columns()}
		return s.combine(results), map[*plan.Receive][]int{results: t.Inputs}
	}
	s.narrow(t.part, t.parts)
	reads := map[*plan.Receive][]int{}
	for _, receive := range receives(s.plan) {
		reads[receive] = c.source[receive].outputs
	}
	return s.plan, reads
}
