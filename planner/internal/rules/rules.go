// Package rules rewrites a bound plan into a faster one. Each rule has a file,
// and none is needed for the right answer: tests switch them off to show that.
package rules

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// rule is one rewrite of a whole plan.
type rule struct {
	name  string
	apply func(p *pass, root plan.Node) plan.Node
}

// all returns the rules in the order in which they run.
func all() []rule {
	return []rule{
		{"fold_constants", everywhere(foldConstants)},
		{"factor_or", everywhere(factorOr)},
		{"merge_comparisons", everywhere(mergeComparisons)},
		{"push_predicates", pushPredicates},
		{"prune_chunks", everywhere(pruneChunks)},
		{"skip_by_statistics", everywhere(skipByStatistics)},
		{"prune_places", everywhere(prunePlaces)},
		{"axis_subquery", everywhere(axisSubquery)},
		{"constant_order", everywhere(constantOrder)},
		{"place_keys", everywhere(placeKeys)},
		{"first_ranks", everywhere(firstRanks)},
		{"flag_partitions", everywhere(flagPartitions)},
		{"join_back", joinBack},
		{"bracket_quantiles", everywhere(bracketQuantiles)},
		{"lift_projections", everywhere(liftProjections)},
		{"search_axis", everywhere(searchAxis)},
		{"distinct_subquery", everywhere(distinctSubquery)},
		{"order_joins", orderJoins},
		{"build_shapes", everywhere(buildShapes)},
		{"alternative_keys", everywhere(alternativeKeys)},
		{"join_keys", everywhere(joinKeys)},
		{"place_join", everywhere(placeJoin)},
		{"lookup_join", everywhere(lookupJoin)},
		{"align_join", everywhere(alignJoin)},
		{"prune_across_joins", everywhere(pruneAcrossJoins)},
		{"region_join", everywhere(regionJoin)},
		{"box_join", everywhere(boxJoin)},
		{"push_limit", everywhere(pushLimit)},
		{"top_positions", everywhere(topPositions)},
		// Selections are final from here on, since axes are numbered within them.
		{"dense_aggregate", everywhere(denseAggregate)},
		{"layout_join", everywhere(layoutJoin)},
		{"full_match", fullMatch},
		{"prune_columns", pruneColumns},
		{"wide_tiles", everywhere(wideTiles)},
		{"number_labels", everywhere(numberLabels)},
		{"steady_factors", everywhere(steadyFactors)},
	}
}

// pass is what the rules share. Those that read axes can fail.
type pass struct {
	ctx   context.Context
	state *statement.State
	err   error
	// shared is the plan being rewritten, or nil for the query's own.
	shared *plan.Shared
	// reused holds, by position, the columns of each shared plan that something reads.
	reused map[*plan.Shared][]bool
	// steady holds the expressions that are known not to be volatile.
	steady  plan.Steady
	columns map[plan.Expr][]*plan.Column
	// distinct holds the estimated number of values in the columns that have been sampled.
	distinct map[*grid.Variable]float64
}

func newPass(ctx context.Context, state *statement.State) *pass {
	return &pass{
		ctx: ctx, state: state, reused: map[*plan.Shared][]bool{}, steady: plan.Steady{},
		columns: map[plan.Expr][]*plan.Column{}, distinct: map[*grid.Variable]float64{},
	}
}

// Apply rewrites a plan, keeping its columns and their order. The tasks of a cluster
// each plan again under their own memory limits, so a choice that weighs memory belongs in Fit.
func Apply(ctx context.Context, state *statement.State, root plan.Node) (plan.Node, error) {
	return newPass(ctx, state).run(root, all())
}

// Fit makes the last rewrites, which depend on the memory and the threads of the process that runs the plan.
func Fit(ctx context.Context, state *statement.State, root plan.Node) (plan.Node, error) {
	return newPass(ctx, state).run(root, []rule{{"quantile_tails", everywhere(quantileTails)}, {"blocks", cutIntoBlocks}})
}

func (p *pass) run(root plan.Node, rules []rule) (plan.Node, error) {
	skip := p.state.Knobs.SkipRule
	subplans := plan.SharedIn(root)
	applyToAll := func(apply func(*pass, plan.Node) plan.Node) {
		p.shared = nil
		root = apply(p, root)
		for _, p.shared = range subplans {
			p.shared.Plan = apply(p, p.shared.Plan)
		}
	}
	verify := func(after string) {
		if p.err != nil || !p.state.Knobs.Verify {
			return
		}
		if err := plan.Verify(root); err != nil {
			p.fail(fault.New(fault.ErrInternal, "%s broke the plan: %w", after, err))
		}
	}
	verify("binding")
	applyToAll(pinColumns)
	for _, rule := range rules {
		if p.fail(p.ctx.Err()); p.err == nil && (skip == nil || !skip(rule.name)) {
			applyToAll(rule.apply)
			verify("the rule " + rule.name)
		}
	}
	return root, p.err
}

// pinColumns fixes the order of columns that are taken by position, so that rules may reorder any others.
func pinColumns(_ *pass, root plan.Node) plan.Node {
	return pinned(bottomUp(root, func(n plan.Node) plan.Node {
		switch n.(type) {
		case *plan.Union, *plan.Recursive:
			for _, branch := range n.Inputs() {
				*branch = pinned(*branch)
			}
		}
		return n
	}))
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
		return bottomUp(root, func(n plan.Node) plan.Node {
			if p.fail(p.ctx.Err()); p.err != nil {
				return n
			}
			return rewrite(p, n)
		})
	}
}

func bottomUp(n plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	for _, input := range n.Inputs() {
		*input = bottomUp(*input, rewrite)
	}
	return rewrite(n)
}
