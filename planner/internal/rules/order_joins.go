package rules

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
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
	keys, _ := equalities(plan.Conjuncts(join.Cond), join.Right)
	if lookupAxes(join, keysOf(keys)) != nil {
		return 0
	}
	return rows
}

// cluster is tables under inner joins, which can be joined in any order.
type cluster struct {
	tables []sized
	conds  []condition
	owners map[*plan.Column]sized
}

// condition is a conjunct, with the tables that must be joined before it can be tested.
type condition struct {
	plan.Expr
	needs []int
}

type sized struct {
	plan.Node
	rows float64
	id   int
}

func (c *cluster) collect(p *pass, n plan.Node) {
	join, ok := n.(*plan.Join)
	if !ok || join.Kind != plan.Inner {
		n = orderJoins(p, n)
		c.tables = append(c.tables, sized{n, estimate(n), len(c.tables)})
		return
	}
	c.collect(p, join.Left)
	c.collect(p, join.Right)
	for _, cond := range plan.Conjuncts(join.Cond) {
		c.conds = append(c.conds, condition{Expr: cond})
	}
}

// findNeeds has a condition wait for its columns and its guards. A volatile one waits for all.
func (c *cluster) findNeeds() {
	c.owners = map[*plan.Column]sized{}
	all := make([]int, len(c.tables))
	for i, table := range c.tables {
		all[i] = table.id
		for _, column := range table.Columns() {
			c.owners[column] = table
		}
	}
	guardsNeed := map[*plan.Column][]int{}
	for i := range c.conds {
		cond, columns, guarded := &c.conds[i], plan.ColumnsOf(c.conds[i].Expr), guard.Needed(c.conds[i].Expr)
		for _, column := range columns {
			if cond.needs = append(cond.needs, c.owners[column].id); guarded {
				cond.needs = append(cond.needs, guardsNeed[column]...)
			}
		}
		if plan.IsVolatile(cond.Expr) {
			cond.needs = slices.Clone(all)
		}
		slices.Sort(cond.needs)
		cond.needs = slices.Compact(cond.needs)
		for _, column := range columns {
			guardsNeed[column] = append(guardsNeed[column], cond.needs...)
		}
	}
}

func (c *cluster) best() (best plan.Node) {
	c.findNeeds()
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
	waiting, conds := slices.Delete(slices.Clone(c.tables), start, start+1), slices.Clone(c.conds)
	joined := make([]bool, len(c.tables))
	joined[c.tables[start].id] = true
	readyWith := func(cond condition, next int) bool {
		return !slices.ContainsFunc(cond.needs, func(id int) bool { return !joined[id] && id != next })
	}
	for len(waiting) > 0 {
		var chosen *plan.Join
		var at, loosest int
		for i, table := range slices.Backward(waiting) { // smallest first
			var on []plan.Expr
			for _, cond := range conds {
				if readyWith(cond, table.id) {
					on = append(on, cond.Expr)
				}
			}
			join := &plan.Join{Kind: plan.Inner, Left: tree, Right: table.Node, Cond: plan.And(on...)}
			if l := looseness(join, table.rows); chosen == nil || l < loosest {
				chosen, at, loosest = join, i, l
			}
			if loosest == 0 {
				break
			}
		}
		next := waiting[at]
		cost, joined[next.id] = cost+buildCost(c.shortcut(chosen), next.rows), true
		conds = slices.DeleteFunc(conds, func(cond condition) bool { return readyWith(cond, next.id) })
		tree, waiting = chosen, slices.Delete(waiting, at, at+1)
	}
	return tree, cost
}

// shortcut returns a join that is built like the one given, but has on its left only the table that
// its keys come from, if they come from one. Following them down the whole tree would cost its depth.
func (c *cluster) shortcut(join *plan.Join) *plan.Join {
	keys, _ := equalities(plan.Conjuncts(join.Cond), join.Right)
	short := &plan.Join{Kind: join.Kind, Right: join.Right, Cond: join.Cond}
	for _, key := range keys {
		for _, column := range plan.ColumnsOf(key.Left) {
			if short.Left != nil && short.Left != c.owners[column].Node {
				return join
			}
			short.Left = c.owners[column].Node
		}
	}
	return short
}

// looseness ranks a join by how much it may multiply the rows.
func looseness(join *plan.Join, rightRows float64) int {
	keys, rest := equalities(plan.Conjuncts(join.Cond), join.Right)
	switch {
	case len(keys) > 0 || rightRows <= 1:
		return 0
	case len(rest) > 0:
		return 1
	default:
		return 2
	}
}
