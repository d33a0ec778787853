package bind

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// keySet is the keys of one grouping.
type keySet []*plan.Column

// groupingCall is GROUPING(keys), whose bits say which of them a row is not grouped by.
type groupingCall struct {
	column *plan.Column
	keys   []plan.Expr
	offset int
}

// bindKeys binds the entries of GROUP BY, and returns every combination of their sets.
func (b *block) bindKeys(entries []ast.Expr) ([]keySet, error) {
	sets := []keySet{nil}
	for _, e := range entries {
		more, err := b.setsOf(e)
		if err != nil {
			return nil, err
		}
		if sets, err = combined(sets, more); err != nil {
			return nil, fault.At(e.Offset(), err)
		}
	}
	return sets, nil
}

func combined(left, right []keySet) (sets []keySet, err error) {
	if len(right) == 1 {
		for i := range left {
			left[i] = append(left[i], right[0]...)
		}
		return left, nil
	}
	if err := checkSets(len(left) * len(right)); err != nil {
		return nil, err
	}
	for _, a := range left {
		for _, b := range right {
			sets = append(sets, slices.Concat(a, b))
		}
	}
	return sets, nil
}

func checkSets(n int) error {
	if n > limits.GroupingSets {
		return fault.New(fault.ErrLimit, "GROUP BY can have at most %d grouping sets", limits.GroupingSets)
	}
	return nil
}

func (b *block) setsOf(e ast.Expr) ([]keySet, error) {
	switch e := e.(type) {
	case *ast.Row:
		return b.bindKeys(e.Items)
	case *ast.Groupings:
		b.hasSets = true
		items, err := mapAll(e.Items, b.setsOf)
		if err != nil {
			return nil, err
		}
		sets, err := arranged(e.Kind, slices.Concat(items...))
		return sets, fault.At(e.Offset(), cmp.Or(err, checkSets(len(sets))))
	}
	key, err := b.bindKey(e)
	return []keySet{{key}}, err
}

// arranged returns the sets that a kind of grouping makes of its items, the finest first.
func arranged(kind ast.GroupingKind, items []keySet) (sets []keySet, err error) {
	switch kind {
	case ast.Rollup:
		for n := len(items); n >= 0 && len(sets) <= limits.GroupingSets; n-- {
			sets = append(sets, slices.Concat(items[:n]...))
		}
	case ast.Cube:
		sets = []keySet{nil}
		for i := 0; i < len(items) && err == nil; i++ {
			sets, err = combined(sets, []keySet{items[i], nil})
		}
	default:
		sets = items
	}
	return sets, err
}

func (s site) groupingOf(e *ast.Call) (plan.Expr, error) {
	const mostKeys = 63
	if err := s.permit(aggregates, e.Offset()); err != nil {
		return nil, err
	}
	if len(e.Args) == 0 || len(e.Args) > mostKeys {
		return nil, fault.New(fault.ErrQuery, "GROUPING takes from 1 to %d keys of GROUP BY", mostKeys)
	}
	keys, err := mapAll(e.Args, s.inside("GROUPING", 0).value)
	column := &plan.Column{Name: "grouping", Type: types.Of(types.Int64)}
	s.groupingCalls, s.computed[column], s.hasSets = append(s.groupingCalls, groupingCall{column, keys, e.Offset()}), aggregates, true
	return column, err
}

// unionOfSets returns an Aggregate for each grouping set, under the columns of the one that has all the keys.
//
// Each reads the input for itself, so that a grid stays one and nothing is held. An input that
// might not give the same rows again, or is costly to, is computed once and shared.
func (b *block) unionOfSets(all *plan.Aggregate) (plan.Node, error) {
	union := &plan.Union{Out: all.Columns()}
	for _, call := range b.groupingCalls {
		union.Out = append(union.Out, call.column)
	}
	var shared *plan.Shared
	if len(b.sets) > 1 && b.outer == nil && b.unstable(all.Input) {
		shared = &plan.Shared{Name: "grouping sets", Plan: only(all.Input, plan.ColumnsOf(expressionsOf(all)...))}
	}
	for i, set := range b.sets {
		own := all
		if i > 0 && shared == nil {
			var err error
			if own, err = b.bindAgain(); err != nil {
				return nil, err
			}
		}
		grouped, branch, err := b.branchOf(own, setOf(set))
		if err != nil {
			return nil, err
		}
		if shared != nil {
			reader := reuse(shared)
			grouped.Input = reader
			substitute := plan.Substituter(replacing(shared.Plan.Columns(), reader.Out))
			for _, e := range grouped.Expressions() {
				*e = substitute(*e)
			}
		}
		union.Branches = append(union.Branches, branch)
	}
	return union, nil
}

// bindAgain returns another Aggregate like the block's, with its keys and calls in the same order.
func (b *block) bindAgain() (*plan.Aggregate, error) {
	err := b.descend(queryWork)
	defer b.ascend()
	if err != nil {
		return nil, err
	}
	again := b.newBlock(b.env)
	rows, _, err := again.bindRows(b.whole.Body.(*ast.Select), b.whole)
	if err != nil {
		return nil, err
	}
	return again.aggregation(rows), nil
}

// branchOf groups by only some of an Aggregate's keys, and gives NULL for the others.
func (b *block) branchOf(all *plan.Aggregate, set map[*plan.Column]bool) (*plan.Aggregate, plan.Node, error) {
	grouped := &plan.Aggregate{Unary: all.Unary}
	branch := project(grouped)
	for i, key := range all.Keys {
		var value plan.Expr = null(key.Column.Type)
		if set[b.keys[i].Column] {
			own := named(key.Column.Name, key.Expr)
			grouped.Keys, value = append(grouped.Keys, own), own.Column
		}
		branch.Items = append(branch.Items, named(key.Column.Name, value))
	}
	for _, call := range all.Calls {
		own := new(*call)
		own.Column, own.Args = new(*call.Column), slices.Clone(call.Args)
		grouped.Calls, branch.Items = append(grouped.Calls, own), append(branch.Items, named(own.Column.Name, own.Column))
	}
	for _, call := range b.groupingCalls {
		var bits int64
		for _, e := range call.keys {
			key := b.key(e)
			if key == nil {
				return nil, nil, invalid(call.offset, "each argument of GROUPING must be a key of GROUP BY")
			}
			if bits <<= 1; !set[key] {
				bits++
			}
		}
		branch.Items = append(branch.Items, named(call.column.Name, bigint(bits)))
	}
	return grouped, branch, nil
}
