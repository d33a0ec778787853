package rules

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/plan"
)

const (
	// streamCost is the cost of a row that streams, where one that is built costs 1.
	streamCost = 0.1
	// triedStarts is how many of the largest tables are tried as the one that streams.
	triedStarts = 4
)

// orderJoins picks the table that streams past the others, and their order, so that the fewest rows are built.
func orderJoins(p *pass, n plan.Node) plan.Node {
	join, isJoin := n.(*plan.Join)
	if isJoin && join.Kind == plan.Inner {
		var c cluster
		c.collect(p, join)
		return c.best()
	}
	for _, input := range n.Inputs() {
		*input = orderJoins(p, *input)
	}
	if isJoin && join.Kind <= plan.Full {
		kind := map[plan.JoinKind]plan.JoinKind{plan.Left: plan.Right, plan.Right: plan.Left, plan.Full: plan.Full}[join.Kind]
		flipped := &plan.Join{Kind: kind, Left: join.Right, Right: join.Left, Cond: join.Cond}
		cost := func(j *plan.Join) float64 { return streamCost*estimate(j.Left) + buildCost(j, estimate(j.Right)) }
		if cost(flipped) < cost(join) {
			return flipped
		}
	}
	return n
}

func buildCost(join *plan.Join, rows float64) float64 {
	keys, _ := equalities(plan.Conjuncts(join.Cond), join.Left, join.Right)
	if lookupAxes(join, keysOf(keys)) != nil {
		return 0
	}
	return rows
}

// cluster is tables under inner joins, which can be joined in any order.
type cluster struct {
	tables []sized
	conds  []plan.Expr
}

type sized struct {
	plan.Node
	rows float64
}

func (c *cluster) collect(p *pass, n plan.Node) {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.Inner {
		n = orderJoins(p, n)
		c.tables = append(c.tables, sized{n, estimate(n)})
		return
	}
	c.collect(p, join.Left)
	c.collect(p, join.Right)
	c.conds = append(c.conds, plan.Conjuncts(join.Cond)...)
}

func (c *cluster) best() (best plan.Node) {
	slices.SortStableFunc(c.tables, func(a, b sized) int { return cmp.Compare(b.rows, a.rows) })
	var least float64
	for start := range min(len(c.tables), triedStarts) {
		if tree, cost := c.from(start); best == nil || cost < least {
			best, least = tree, cost
		}
	}
	return best
}

// from joins the other tables to one, each time taking the one that is best tied to those so far.
func (c *cluster) from(start int) (tree plan.Node, cost float64) {
	tree, cost = c.tables[start].Node, streamCost*c.tables[start].rows
	waiting, conds := slices.Delete(slices.Clone(c.tables), start, start+1), c.conds
	for len(waiting) > 0 {
		var chosen *plan.Join
		var at, loosest int
		var later []plan.Expr
		for i, table := range slices.Backward(waiting) { // smallest first
			join := &plan.Join{Kind: plan.Inner, Left: tree, Right: table.Node}
			available := setOf(join.Columns())
			on, rest := split(conds, func(cond plan.Expr) bool {
				return len(waiting) == 1 || available.covers(cond) && !plan.IsVolatile(cond)
			})
			join.Cond = plan.And(on...)
			if l := looseness(join, table.rows); chosen == nil || l < loosest {
				chosen, at, loosest, later = join, i, l, rest
			}
			if loosest == 0 {
				break
			}
		}
		cost += buildCost(chosen, waiting[at].rows)
		tree, conds, waiting = chosen, later, slices.Delete(waiting, at, at+1)
	}
	return tree, cost
}

// looseness ranks a join by how much it may multiply the rows.
func looseness(join *plan.Join, rightRows float64) int {
	keys, rest := equalities(plan.Conjuncts(join.Cond), join.Left, join.Right)
	switch {
	case len(keys) > 0 || rightRows <= 1:
		return 0
	case len(rest) > 0:
		return 1
	default:
		return 2
	}
}
