package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// grouping is a block's GROUP BY and aggregates.
type grouping struct {
	keys []plan.Named
	// Keys and calls are found by their hashes, since there can be thousands.
	hasher      plan.Hasher
	keysByHash  map[uint64][]plan.Named
	calls       []*plan.AggCall
	callsByHash map[uint64][]*plan.AggCall
	// sets matter only if hasSets: with ROLLUP, CUBE, GROUPING SETS or GROUPING.
	sets          []keySet
	hasSets       bool
	groupingCalls []groupingCall
}

// key returns the column of the group key that computes e, or else is written as e is, or nil.
func (g *grouping) key(e plan.Expr) *plan.Column {
	if column := g.keyBy(plan.Equal, e); column != nil {
		return column
	}
	return g.keyBy(plan.Alike, e)
}

func (g *grouping) keyBy(same func(a, b plan.Expr) bool, e plan.Expr) *plan.Column {
	for _, key := range g.keysByHash[g.hasher.Hash(e)] {
		if same(key.Expr, e) {
			return key.Column
		}
	}
	return nil
}

func (g *grouping) addKey(name string, e plan.Expr) {
	if g.keyBy(plan.Equal, e) != nil {
		return
	}
	if g.keysByHash == nil {
		g.keysByHash = map[uint64][]plan.Named{}
	}
	key, hash := named(name, e), g.hasher.Hash(e)
	g.keys, g.keysByHash[hash] = append(g.keys, key), append(g.keysByHash[hash], key)
}

// addCall returns the column of an aggregate's result. Equal calls share one.
func (b *block) addCall(call *plan.AggCall) *plan.Column {
	hash := b.hashOf(call)
	for _, other := range b.callsByHash[hash] {
		if sameCall(call, other) {
			return other.Column
		}
	}
	if b.callsByHash == nil {
		b.callsByHash = map[uint64][]*plan.AggCall{}
	}
	b.calls, b.callsByHash[hash] = append(b.calls, call), append(b.callsByHash[hash], call)
	b.computed[call.Column] = aggregates
	return call.Column
}

func (g *grouping) hashOf(call *plan.AggCall) uint64 {
	return g.hasher.Hash(append(slices.Clip(call.Args), call.Filter)...)
}

func sameCall(a, b *plan.AggCall) bool {
	return a.Name == b.Name && a.Distinct == b.Distinct && a.Sorted == b.Sorted && slices.Equal(a.Params, b.Params) &&
		plan.Equal(a.Filter, b.Filter) && slices.EqualFunc(a.Args, b.Args, plan.Equal)
}

func (b *block) isGrouped() bool {
	return b.keys != nil || b.calls != nil || b.hasSets || b.syntax.Having != nil
}

func (b *block) bindGroupBy() (err error) {
	if b.syntax.GroupByAll {
		for _, it := range b.items {
			if b.stagesOf(it.Expr) == 0 && b.variesByRow(it.Expr) {
				b.addKey(it.Column.Name, it.Expr)
			}
		}
	}
	if b.sets, err = b.bindKeys(b.syntax.GroupBy); b.syntax.GroupByAll {
		b.sets = []keySet{project(nil, b.keys...).Columns()}
	}
	return err
}

func (b *block) variesByRow(e plan.Expr) bool {
	return plan.IsVolatile(e) || slices.ContainsFunc(b.reads(e), func(column *plan.Column) bool {
		return b.subqueries[column] == nil && (b.outer == nil || !b.outer.used[column])
	})
}

func (b *block) bindKey(e ast.Expr) (*plan.Column, error) {
	s := b.in("GROUP BY", 0)
	it, err := b.ordinal(e, s.clause)
	if err != nil {
		return nil, err
	}
	if name, ok := e.(*ast.Name); ok && len(name.Parts) == 1 && b.from.find(name.Parts[0]) == nil {
		it = b.alias(name.Parts[0])
	}
	if it != nil {
		b.addKey(it.Column.Name, it.Expr)
		return b.key(it.Expr), s.permit(b.stagesOf(it.Expr), e.Offset())
	}
	key, err := s.value(e)
	if err != nil {
		return nil, err
	}
	b.addKey(labelOf(key, "key"), key)
	return b.key(key), nil
}

func (b *block) aggregation(input plan.Node) *plan.Aggregate {
	node := &plan.Aggregate{Keys: b.keys, Calls: b.calls}
	node.Input = b.attach(input, expressionsOf(node)...)
	return node
}

// aggregate adds the block's Aggregate, and rewrites what comes after it to read its keys.
func (b *block) aggregate(input plan.Node) (plan.Node, error) {
	node := b.aggregation(input)
	l := lifter{block: b, below: setOf(node.Input.Columns()), lifted: map[plan.Expr]plan.Expr{}}
	for _, it := range slices.Concat(b.items, b.hidden) {
		l.rewrite(&it.Expr, it.offset)
	}
	for _, window := range b.windows {
		for _, e := range window.Expressions() {
			l.rewrite(e, b.syntax.Offset())
		}
	}
	l.rewrite(&b.having, b.syntax.Offset())
	l.rewrite(&b.qualify, b.syntax.Offset())
	if b.hasSets && l.err == nil {
		return b.unionOfSets(node)
	}
	return node, l.err
}

// lifter rewrites expressions of an Aggregate's input as expressions of its output.
type lifter struct {
	*block
	below  map[*plan.Column]bool
	lifted map[plan.Expr]plan.Expr
	offset int
	err    error
}

func (l *lifter) rewrite(e *plan.Expr, offset int) {
	if *e != nil {
		l.offset = offset
		*e = l.lift(*e)
	}
}

func (l *lifter) lift(e plan.Expr) plan.Expr {
	if _, constant := e.(*plan.Const); constant {
		return e
	}
	if lifted, ok := l.lifted[e]; ok {
		return lifted
	}
	if key := l.key(e); key != nil {
		return key
	}
	l.lifted[e] = plan.MapOperands(e, l.lift)
	column, _ := e.(*plan.Column)
	if sub := l.subqueries[column]; l.below[column] && l.err == nil {
		offset := l.offset
		if mention, ok := l.mentions[column]; ok {
			offset = max(offset, mention)
		}
		l.err = invalid(offset, "column %q must be in GROUP BY or inside an aggregate function", column.Name)
	} else if sub != nil && sub.Cond != nil {
		sub.Cond = l.lift(sub.Cond)
		for i := 0; sub.domain != nil && !sub.domain.filled && i < len(sub.domain.values); i++ {
			sub.domain.values[i] = l.lift(sub.domain.values[i])
		}
	}
	return l.lifted[e]
}
