package bind

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pull removes the outer columns from a plan, and returns what ties its rows to them. The plan may gain columns.
func (c *correlation) pull(slot *plan.Node) (t tie) {
	if !c.within(*slot) {
		return t
	}
	switch node := (*slot).(type) {
	case *plan.Filter:
		if t = c.pull(&node.Input); t.copies != nil {
			c.readCopies(node, t)
			return t
		}
		correlated, local := c.split(node.Cond)
		*slot, t.conds = filter(node.Input, local...), append(t.conds, correlated...)
	case *plan.Project:
		t = c.pullInput(node)
		listed := setOf(node.Columns())
		missing := slices.DeleteFunc(append(inner(node.Input, t.conds...), t.copies...), func(column *plan.Column) bool { return listed[column] })
		node.Items = append(node.Items, only(nil, missing).Items...)
	case *plan.Sort:
		t = c.pullInput(node)
	case *plan.Window:
		var keys []plan.Expr
		t, keys = c.pullKeys(node)
		node.PartitionBy = append(node.PartitionBy, keys...)
	case *plan.Aggregate:
		if len(node.Keys) == 0 {
			return c.pullThroughTotal(slot, node)
		}
		t = c.pullThroughGroups(node)
	case *plan.Limit:
		t = c.pullThroughLimit(slot, node)
	case *plan.OneRow:
		*slot = node.Input
		t = c.joinDomain(plan.Single, slot, c.pull(slot))
	case *plan.Join:
		t = c.pullThroughJoin(slot, node)
	case *plan.Union:
		for _, branch := range node.Inputs() {
			c.pullCopies(branch)
		}
		t = c.widen(&node.Out)
	case *plan.Reuse:
		if !c.widened[node.Shared] {
			c.widened[node.Shared] = true
			c.pullCopies(&node.Shared.Plan)
		}
		t = c.widen(&node.Out)
	case *plan.Recursive:
		c.pullCopies(&node.Anchor)
		c.widened[node] = true
		for below := range plan.Walk(node.Step) {
			delete(c.known, below) // whatever reads the working table now depends on the outer row
		}
		c.pullCopies(&node.Step)
		t = c.widen(&node.Out)
	case *plan.Working:
		t = c.widen(&node.Out)
	default:
		name, _ := plan.Describe(node)
		c.keep(nil, fault.New(fault.ErrUnsupported, "the outer query's columns cannot be used under %s", strings.ToUpper(name)))
	}
	return t
}

// widen adds columns for the copies that pullCopies has made further down.
func (c *correlation) widen(out *[]*plan.Column) tie {
	t := tie{copies: project(nil, copies(c.columns)...).Columns()}
	*out = slices.Concat(*out, t.copies)
	return t
}

// pullInput pulls from the input of a node, which is given copies if its own expressions need them.
func (c *correlation) pullInput(node plan.Node) tie {
	input := node.Inputs()[0]
	t := c.pull(input)
	if c.reads(expressionsOf(node)...) {
		t = c.withCopies(input, t)
		c.readCopies(node, t)
	}
	return t
}

// pullKeys is pullInput for a node that works on many rows at once. It also returns keys that keep each outer row's apart.
func (c *correlation) pullKeys(node plan.Node) (t tie, keys []plan.Expr) {
	t = c.pullInput(node)
	for _, cond := range t.conds {
		side, ok := c.innerSide(cond)
		if !ok {
			t = c.withCopies(node.Inputs()[0], t)
			break
		}
		if side != nil {
			keys = append(keys, side)
		}
	}
	if t.copies != nil {
		keys = plan.Exprs(t.copies)
	}
	return t, keys
}

func (c *correlation) pullThroughGroups(node *plan.Aggregate) tie {
	t, keys := c.pullKeys(node)
	grouped := map[plan.Expr]*plan.Column{}
	for _, e := range keys {
		k := slices.IndexFunc(node.Keys, func(key plan.Named) bool { return plan.Equal(key.Expr, e) })
		if k < 0 {
			k, node.Keys = len(node.Keys), append(node.Keys, named(labelOf(e, "key"), e))
		}
		grouped[e] = node.Keys[k].Column
	}
	var above tie
	for _, column := range t.copies {
		above.copies = append(above.copies, grouped[column])
	}
	for _, cond := range t.conds {
		above.conds = append(above.conds, plan.MapOperands(cond, func(side plan.Expr) plan.Expr {
			if key := grouped[side]; key != nil {
				return key
			}
			return side
		}))
	}
	return above
}

// pullThroughTotal keeps the one row that an aggregate without GROUP BY has for every outer row.
func (c *correlation) pullThroughTotal(slot *plan.Node, total *plan.Aggregate) tie {
	t := c.joinDomain(plan.Left, slot, c.pullThroughGroups(total))
	padded := only(*slot, t.copies)
	for _, call := range total.Calls {
		result := call.Column
		call.Column = new(*result)
		padded.Items = append(padded.Items, plan.Named{Column: result, Expr: c.orNoRows(call)})
	}
	*slot = padded
	return t
}

// orNoRows returns a call's result, or where a join has padded that, its result for no rows.
func (c *correlation) orNoRows(call *plan.AggCall) plan.Expr {
	if aggregate.Of(call).Has(aggregate.ZeroForNoRows) {
		return c.keep(function.Cast(c.call("coalesce", call.Column, bigint(0)), call.Column.Type, false))
	}
	return call.Column
}

// pullThroughLimit numbers the rows that each outer row would see, and filters on that.
func (c *correlation) pullThroughLimit(slot *plan.Node, limit *plan.Limit) tie {
	sorted, ok := limit.Input.(*plan.Sort)
	if !ok {
		sorted = &plan.Sort{Unary: limit.Unary}
	}
	t, keys := c.pullKeys(sorted)
	if keys == nil {
		if !ok {
			limit.Input = sorted.Input
		}
		return t
	}
	rows, number := numbered(sorted.Input, keys, sorted.Keys)
	var kept []plan.Expr
	if limit.Skip > 0 {
		kept = append(kept, c.call(">", number, bigint(limit.Skip)))
	}
	if limit.Count != plan.NoLimit {
		kept = append(kept, c.call("<=", number, bigint(limit.Skip+limit.Count)))
	}
	*slot = filter(rows, kept...)
	return t
}

func (c *correlation) pullThroughJoin(slot *plan.Node, join *plan.Join) tie {
	// The lead is a side whose every row is a part of any that comes out.
	lead, other := &join.Left, &join.Right
	if join.Kind == plan.Right {
		lead, other = other, lead
	}
	leads, others := c.pull(lead), c.pull(other)
	switch inner := join.Kind == plan.Inner; {
	case inner && leads.copies == nil && others.copies == nil:
		own, local := c.split(join.Cond)
		join.Cond = plan.And(local...)
		return tie{conds: slices.Concat(leads.conds, others.conds, own)}
	case inner && leads.copies == nil:
		leads, others = others, leads
	case join.Kind != plan.Full && c.conditions(others) == nil && !c.reads(expressionsOf(join)...):
		return leads
	case join.Kind == plan.Full:
		others = c.withCopies(other, others)
		fallthrough
	default:
		leads = c.withCopies(lead, leads)
	}
	join.Cond = plan.And(slices.Concat(c.conditions(others), plan.Conjuncts(join.Cond))...)
	c.readCopies(join, leads)
	if join.Kind != plan.Full {
		return leads
	}
	either, t := only(join, join.Columns()), tie{}
	for i, column := range leads.copies {
		item := named(column.Name, c.call("coalesce", column, others.copies[i]))
		either.Items, t.copies = append(either.Items, item), append(t.copies, item.Column)
	}
	*slot = either
	return t
}
