// Package rules rewrites a bound plan into a faster one. Each rule has a file,
// and none is needed for the right answer: tests switch them off to show that.
package rules

import (
	"context"

	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/tuning"
)

// Rule is one rewrite of a whole plan.
type Rule struct {
	Name  string
	apply func(p *pass, root plan.Node) plan.Node
}

// All returns the rules in the order in which they run.
func All() []Rule {
	return []Rule{
		{"fold_constants", everywhere(foldConstants)},
		{"merge_equalities", everywhere(mergeEqualities)},
		{"push_predicates", pushPredicates},
		{"prune_chunks", everywhere(pruneChunks)},
		{"lift_projections", everywhere(liftProjections)},
		{"distinct_subquery", everywhere(distinctSubquery)},
		{"order_joins", orderJoins},
		{"join_keys", everywhere(joinKeys)},
		{"lookup_join", everywhere(lookupJoin)},
		{"align_join", everywhere(alignJoin)},
		{"prune_across_joins", everywhere(pruneAcrossJoins)},
		{"box_join", everywhere(boxJoin)},
		{"dense_aggregate", everywhere(denseAggregate)},
		{"push_limit", everywhere(pushLimit)},
		{"prune_columns", pruneColumns},
		{"wide_tiles", everywhere(wideTiles)},
	}
}

// pass is what the rules share. Those that read axes can fail.
type pass struct {
	ctx context.Context
	err error
}

// Apply rewrites a plan, keeping its columns and their order.
func Apply(ctx context.Context, root plan.Node) (plan.Node, error) {
	p, skip := &pass{ctx: ctx}, tuning.Of(ctx).SkipRule
	for _, shared := range plan.SharedIn(root) {
		shared.Plan = p.optimize(shared.Plan, skip)
	}
	root = p.optimize(root, skip)
	return root, p.err
}

func (p *pass) optimize(root plan.Node, skip func(string) bool) plan.Node {
	// Rules may reorder any node's columns, so those that are taken by position are pinned first.
	root = pinned(bottomUp(root, func(n plan.Node) plan.Node {
		if union, ok := n.(*plan.Union); ok {
			for i, branch := range union.Branches {
				union.Branches[i] = pinned(branch)
			}
		}
		return n
	}))
	for _, rule := range All() {
		if p.fail(p.ctx.Err()); p.err == nil && (skip == nil || !skip(rule.Name)) {
			root = rule.apply(p, root)
		}
	}
	return root
}

func (p *pass) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func pinned(n plan.Node) plan.Node {
	if _, ok := n.(*plan.Project); ok {
		return n
	}
	return project(n, passing(n.Columns()))
}

// everywhere applies a rewrite of one node to all of them, inputs first.
func everywhere(rewrite func(*pass, plan.Node) plan.Node) func(*pass, plan.Node) plan.Node {
	return func(p *pass, root plan.Node) plan.Node {
		return bottomUp(root, func(n plan.Node) plan.Node { return rewrite(p, n) })
	}
}

func bottomUp(n plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	for _, input := range n.Inputs() {
		*input = bottomUp(*input, rewrite)
	}
	return rewrite(n)
}
