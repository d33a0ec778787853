package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ordering is a block's ORDER BY and DISTINCT ON, over the columns of its items.
type ordering struct {
	keys       []plan.SortKey
	distinctOn []plan.Expr
}

// sorted applies a query's ORDER BY to a body that is not a SELECT.
func (b *block) sorted(body plan.Node, q *ast.Query) (plan.Node, error) {
	b.from.relation = listOf(body.Columns())
	for _, column := range copies(body.Columns()) {
		b.items = append(b.items, &item{Named: column})
	}
	order, err := b.ordering(q.OrderBy, q.OrderByAll)
	if err != nil {
		return nil, err
	}
	if len(b.computed) > 0 {
		return nil, invalid(q.OrderBy[0].Expr.Offset(), "this ORDER BY cannot hold an aggregate or a window function; give the result's column an alias, and sort by that")
	}
	return b.result(body, order)
}

func (b *block) ordering(keys []ast.Order, all *ast.Order) (order ordering, err error) {
	if all != nil {
		for _, it := range b.items {
			order.keys = append(order.keys, plan.SortKey{Expr: it.Column, Desc: all.Desc, NullsFirst: all.NullsFirst})
		}
	}
	for _, key := range keys {
		column, err := b.resultColumn(key.Expr, "ORDER BY")
		if err != nil {
			return ordering{}, err
		}
		order.keys = append(order.keys, plan.SortKey{Expr: column, Desc: key.Desc, NullsFirst: key.NullsFirst})
	}
	order.distinctOn, err = mapAll(b.syntax.DistinctOn, func(e ast.Expr) (plan.Expr, error) { return b.resultColumn(e, "DISTINCT ON") })
	return order, err
}

// resultColumn returns the column of the item that e stands for, adding a hidden item if need be.
func (b *block) resultColumn(e ast.Expr, clause string) (plan.Expr, error) {
	it, err := b.ordinal(e, clause)
	if err != nil {
		return nil, err
	}
	if name, ok := e.(*ast.Name); ok && len(name.Parts) == 1 {
		it = b.itemNamed(name.Parts[0])
	}
	if it != nil {
		return it.Column, nil
	}
	bound, err := b.aboveGroups(clause, aggregates|windows|unnests).value(e)
	if err != nil {
		return nil, err
	}
	if constant, ok := bound.(*plan.Const); ok && !constant.Value.Null {
		b.state.Warn(clause + " " + plan.Text(constant) + " has no effect, since it is a constant; a column's name goes bare, or in double quotes")
	}
	for _, it := range b.items {
		if plan.Equal(it.Expr, bound) {
			return it.Column, nil
		}
	}
	it = &item{Named: named(labelOf(bound, "key"), bound), offset: e.Offset()}
	b.hidden = append(b.hidden, it)
	return it.Column, nil
}

// itemNamed returns the item with an alias or, failing that, the only value of that name.
func (b *block) itemNamed(name string) *item {
	if it := b.alias(name); it != nil {
		return it
	}
	found := matching(name, b.items, func(it *item) string { return it.Column.Name })
	if len(found) == 0 || slices.ContainsFunc(found, func(it *item) bool { return !plan.Equal(it.Expr, found[0].Expr) }) {
		return nil
	}
	return found[0]
}

// result computes the select list over its input, then removes duplicates and sorts.
func (b *block) result(input plan.Node, order ordering) (plan.Node, error) {
	list := project(nil)
	for _, it := range slices.Concat(b.items, b.hidden) {
		list.Items = append(list.Items, it.Named)
	}
	list.Input = b.attach(input, expressionsOf(list)...)
	var node plan.Node = list
	visible := list.Columns()[:len(b.items)]

	switch on := order.distinctOn; {
	case on != nil || b.syntax.Distinct && b.hidden != nil:
		if on == nil {
			on = plan.Exprs(visible)
		}
		rows, number := numbered(node, on, slices.Clone(order.keys))
		first, err := function.Call("=", number, bigint(1))
		if err != nil {
			return nil, err
		}
		node = filter(rows, first)
	case b.syntax.Distinct:
		node = distinct(node, visible)
		keys := replacing(visible, node.Columns())
		for i, key := range order.keys {
			order.keys[i].Expr = plan.Substitute(key.Expr, keys)
		}
		visible = node.Columns()
	}
	if order.keys != nil {
		node = &plan.Sort{Unary: plan.Unary{Input: node}, Keys: order.keys, Keep: plan.NoLimit}
	}
	if len(node.Columns()) > len(visible) {
		node = only(node, visible)
	}
	return node, nil
}

// limit applies a query's LIMIT and OFFSET.
func (b *binder) limit(node plan.Node, q *ast.Query) (plan.Node, error) {
	count, err := b.rowCount(q.Limit, "LIMIT", plan.NoLimit)
	if err != nil {
		return nil, err
	}
	skip, err := b.rowCount(q.Skip, "OFFSET", 0)
	if err != nil || count == plan.NoLimit && skip == 0 {
		return node, err
	}
	// The limit goes right above the sort, and below what drops the hidden keys.
	slot := &node
	if trim, ok := node.(*plan.Project); ok {
		if _, sorted := trim.Input.(*plan.Sort); sorted {
			slot = &trim.Input
		}
	}
	*slot = &plan.Limit{Unary: plan.Unary{Input: *slot}, Skip: skip, Count: count}
	return node, nil
}

// maxRows is more rows than any query gets through, and small enough that such counts can be added.
const maxRows = 1 << 61

// rowCount evaluates a number of rows, which is absent if e is nil or NULL.
func (b *binder) rowCount(e ast.Expr, clause string, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	b.scope.StandIns.Learn(e, types.Of(types.Int64))
	bound, err := b.constant(e, clause)
	if err != nil {
		return 0, err
	}
	count, err := valueAs(bound, types.Of(types.Int64))
	switch {
	case err != nil:
		return 0, fault.At(e.Offset(), err)
	case count.Null:
		return absent, nil
	case count.Int < 0:
		return 0, invalid(e.Offset(), "%s cannot be negative", clause)
	}
	return min(count.Int, maxRows), nil
}

// constant binds an expression that may read no column.
func (b *binder) constant(e ast.Expr, clause string) (plan.Expr, error) {
	s := b.newBlock(env{}).in(clause, 0)
	s.constantOnly = true
	return s.expr(e)
}

// valueAs evaluates a constant expression, as a type.
func valueAs(e plan.Expr, t types.Type) (types.Value, error) {
	e, err := function.Cast(e, t, false)
	if err != nil {
		return types.Value{}, err
	}
	return eval.Constant(e)
}

// labelOf names a column that only plans show.
func labelOf(e plan.Expr, otherwise string) string {
	if column, ok := e.(*plan.Column); ok {
		return column.Name
	}
	return otherwise
}
