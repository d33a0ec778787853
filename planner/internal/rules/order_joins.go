package rules

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// streamCost is the cost of a row that streams, where one that is built costs 1.
	streamCost = 0.1
	// triedStarts is how many of the largest tables are tried as the one that streams.
	triedStarts = 4
)

// orderJoins picks the table that streams past the others, and their order, so that the fewest rows are built and made.
func orderJoins(p *pass, n plan.Node) plan.Node {
	join, isJoin := n.(*plan.Join)
	if isJoin && join.Kind == plan.Inner {
		return p.newCluster(join).best()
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

func (c *cluster) best() (best plan.Node) {
	bySize := slices.Clone(c.tables)
	slices.SortStableFunc(bySize, func(a, b *member) int { return cmp.Compare(b.rows, a.rows) })
	var least float64
	for start := range min(len(bySize), triedStarts) {
		if tree, cost := c.from(bySize[start], slices.Delete(slices.Clone(bySize), start, start+1)); best == nil || cost < least {
			best, least = tree, cost
		}
	}
	return best
}

// chain is the tables of a cluster that have been joined so far.
type chain struct {
	*cluster
	count  int
	joined []bool
	// loose holds, by class, the first column that was joined, then any that are not yet known to equal it.
	loose [][]*plan.Column
	// steps holds what joining each table next would be, until one that it is tied to is joined.
	steps []*step
}

// step is the joining of one more table.
type step struct {
	on []plan.Expr
	// looseness is 0 for a join with keys, 1 for one with other conditions, and 2 for every pair.
	looseness int
	growth    float64 // of the rows
}

// from joins the other tables to one, each time taking the one that is tied to those so far and adds the fewest rows.
func (c *cluster) from(first *member, waiting []*member) (tree plan.Node, cost float64) {
	h := &chain{c, 0, make([]bool, len(c.tables)), make([][]*plan.Column, len(c.classes)), make([]*step, len(c.tables))}
	tree, rows := first.Node, first.rows
	for h.add(first); len(waiting) > 0; {
		var chosen *step
		var at int
		for i, table := range slices.Backward(waiting) { // smallest first
			s := h.stepTo(table)
			if chosen == nil || cmp.Or(cmp.Compare(s.looseness, chosen.looseness), cmp.Compare(s.growth, chosen.growth)) < 0 {
				chosen, at = s, i
			}
			if c.ctx.Err() != nil {
				break
			}
		}
		next := waiting[at]
		join := &plan.Join{Kind: plan.Inner, Left: tree, Right: next.Node, Cond: plan.And(chosen.on...)}
		cost += streamCost*rows + buildCost(c.shortcut(join), next.rows)
		tree, rows, waiting = join, rows*chosen.growth, slices.Delete(waiting, at, at+1)
		h.add(next)
	}
	return tree, cost
}

func (h *chain) add(table *member) {
	if h.joined[table.id], h.count = true, h.count+1; h.count == 2 {
		clear(h.steps)
	}
	for _, class := range table.classes {
		if len(h.loose[class]) == 1 {
			continue
		}
		if h.loose[class] != nil {
			h.loose[class] = h.loose[class][:1]
		} else {
			h.loose[class], _ = split(h.classes[class], table.columns.has)
		}
		for _, column := range h.classes[class] {
			h.steps[h.owners[column].id] = nil
		}
	}
	for _, cond := range table.conds {
		for _, id := range cond.needs {
			h.steps[id] = nil
		}
	}
}

func (h *chain) stepTo(table *member) *step {
	if h.steps[table.id] != nil {
		return h.steps[table.id]
	}
	s := &step{looseness: 2, growth: table.rows}
	for _, class := range table.classes {
		if loose := h.loose[class]; loose != nil {
			own, _ := split(h.classes[class], table.columns.has)
			for _, column := range own {
				s.on = append(s.on, h.equate(loose[0], column))
			}
			for _, column := range loose[1:] {
				s.on = append(s.on, h.equate(column, own[0]))
			}
		}
	}
	conds := table.conds
	if h.count == 1 { // those that need no more than the first table go with the first join
		conds = h.conds
	}
	for _, cond := range conds {
		if !slices.ContainsFunc(cond.needs, func(id int) bool { return !h.joined[id] && id != table.id }) {
			s.on = append(s.on, cond.Expr)
		}
	}
	keys, rest := equalities(s.on, table.Node)
	if len(rest) > 0 {
		s.looseness, s.growth = 1, s.growth*guessedShare
	}
	if len(keys) > 0 || table.rows <= 1 {
		s.looseness, s.growth = 0, s.growth/h.combinations(keys)
	}
	h.steps[table.id] = s
	return s
}

// combinations estimates the distinct values of some keys, so that a pair matches one time in so many.
func (c *cluster) combinations(keys []equality) float64 {
	product, most := 1.0, 1.0
	for _, key := range keys {
		left, right := c.spreadOf(key.Left), c.spreadOf(key.Right)
		distinct := max(left.distinct, right.distinct, 1)
		product, most = product*distinct, max(most, distinct, right.rows)
	}
	return min(product, most) // keys seldom vary apart from each other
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
