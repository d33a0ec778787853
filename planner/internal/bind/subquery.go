package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/guard"
)

// subquery is a join that waits for its left side: the rows that first need its columns.
type subquery struct {
	plan.Join
	// filters is set if a Mark is used only once, by a filter, so that the join can be the filter.
	filters bool
	domain  *domain // or nil
}

// await sets a join aside until one of its columns is needed.
func (b *block) await(kind plan.JoinKind, right plan.Node, d *domain, conds ...plan.Expr) *subquery {
	sub := &subquery{Join: plan.Join{Kind: kind, Right: right, Cond: plan.And(conds...)}, domain: d}
	if kind == plan.Mark {
		sub.Mark = &plan.Column{Name: "found", Type: types.Of(types.Bool)}
		b.subqueries[sub.Mark] = sub
		return sub
	}
	for _, column := range right.Columns() {
		b.subqueries[column] = sub
	}
	return sub
}

// attach joins to a node the subqueries that some expressions need, unless they are joined already.
func (b *block) attach(node plan.Node, exprs ...plan.Expr) plan.Node {
	if len(b.subqueries) == 0 {
		return node
	}
	for _, column := range plan.ColumnsOf(exprs...) {
		if sub := b.subqueries[column]; sub != nil && sub.Left == nil {
			sub.Left = node // so that its own columns, in its condition, count as joined
			sub.Left = b.attach(node, plan.Conjuncts(sub.Cond)...)
			node = &sub.Join
			b.fillDomain(sub)
		}
	}
	return node
}

// fillDomain gives a subquery the values of the rows that it has been joined to, once their scans are complete.
func (b *block) fillDomain(sub *subquery) {
	fill := func() error {
		sub.domain.fill(&sub.Left)
		return nil
	}
	if b.scansOpen {
		b.afterScans = append(b.afterScans, fill)
	} else {
		sub.domain.fill(&sub.Left)
	}
}

// bySubqueries splits a condition into the conjuncts that need no subquery, even as a guard, and the rest.
func (b *block) bySubqueries(cond plan.Expr) (plain, rest []plan.Expr) {
	var guards guard.Set
	for _, conjunct := range plan.Conjuncts(cond) {
		if len(b.subqueries) > 0 && b.needsOf(conjunct).subquery || guards.Protects(conjunct) {
			guards.Add(b.reads(conjunct)...)
			rest = append(rest, conjunct)
		} else {
			plain = append(plain, conjunct)
		}
	}
	return plain, rest
}

// filter keeps the rows where a condition, which may be nil, is true.
func (b *block) filter(node plan.Node, cond plan.Expr) plan.Node {
	plain, rest := b.bySubqueries(cond)
	node = filter(node, plain...)
	for _, conjunct := range rest {
		node = b.attach(node, conjunct)
		operand, kind := conjunct, plan.Semi
		if not, ok := conjunct.(*plan.Call); ok && not.Name == "not" {
			operand, kind = not.Args[0], plan.Anti
		}
		mark, _ := operand.(*plan.Column)
		if sub := b.subqueries[mark]; sub != nil && sub.filters {
			sub.Kind, sub.Mark = kind, nil
		} else {
			node = filter(node, conjunct)
		}
	}
	return node
}

// filterCondition binds a condition, which may be nil, for which NULL is as good as false.
func (s site) filterCondition(e ast.Expr) (plan.Expr, error) {
	operand, negated := e, false
	if not, ok := e.(*ast.Call); ok && not.Name == "not" && len(not.Args) == 1 {
		operand, negated = not.Args[0], true
	}
	var f formula
	switch operand := operand.(type) {
	case nil:
		return nil, nil
	case *ast.Logic:
		if !negated && !s.aliasesFirst {
			args, err := mapAll(operand.Args, s.filterCondition)
			return &plan.Logic{Or: operand.Or, Args: args}, err
		}
	case *ast.Subquery:
		if operand.Exists {
			found := s.onlyFilters(f.keep(s.exists(operand.Query)))
			if negated {
				found = f.call("not", found)
			}
			return found, fault.At(e.Offset(), f.err)
		}
	case *ast.In:
		if operand.Query != nil && operand.Operator == "" {
			m, err := s.membership(operand)
			if err != nil {
				return nil, fault.At(e.Offset(), err)
			}
			holds, err := m.holds(negated)
			return holds, fault.At(e.Offset(), err)
		}
	}
	return s.condition(e)
}

// onlyFilters notes that nothing but a filter reads a test, and returns it.
func (b *block) onlyFilters(test plan.Expr) plan.Expr {
	if mark, ok := test.(*plan.Column); ok && b.subqueries[mark] != nil && b.subqueries[mark].Mark == mark {
		b.subqueries[mark].filters = true
	}
	return test
}

// subplan binds a subquery that should have a number of columns, or any number for 0.
func (s site) subplan(q *ast.Query, width int) (plan.Node, *correlation, error) {
	if s.constantOnly || s.probing {
		return nil, nil, fault.New(fault.ErrUnsupported, "%s must be a constant, and cannot hold a subquery", s.clause)
	}
	edge := &boundary{site: s, used: map[*plan.Column]bool{}}
	node, err := s.query(q, env{ctes: s.ctes, outer: edge})
	if err != nil {
		return nil, nil, err
	}
	if got := len(node.Columns()); width > 0 && got != width {
		return nil, nil, invalid(q.Offset(), "the subquery has %d columns, but %d can stand here", got, width)
	}
	return node, correlationOf(edge), nil
}

// scalar binds a subquery that stands for one value.
func (s site) scalar(q *ast.Query) (plan.Expr, error) {
	node, c, err := s.subplan(q, 1)
	if err != nil {
		return nil, err
	}
	if !c.within(node) {
		s.await(plan.Inner, &plan.OneRow{Unary: plan.Unary{Input: node}}, nil)
		return node.Columns()[0], nil
	}
	rows, err := s.flatten(node, c)
	if err != nil {
		return nil, err
	}
	value := rows.values[0]
	if rows.right == nil {
		return choose(plan.And(rows.conds...), value, null(value.ResultType())), nil
	}
	// Whatever the right side computes is NULL for a row without a match.
	right := only(rows.right, inner(rows.right, append(slices.Clone(rows.conds), value)...))
	result := named(node.Columns()[0].Name, value)
	if value = result.Column; c.reads(result.Expr) {
		found := named("found", boolean(true))
		result, value = found, choose(found.Column, result.Expr, null(result.Column.Type))
	}
	right.Items = append(right.Items, result)
	s.await(plan.Single, right, c.domain, rows.conds...)
	return value, nil
}

// exists binds EXISTS.
func (s site) exists(q *ast.Query) (plan.Expr, error) {
	node, c, err := s.subplan(q, 0)
	if err != nil {
		return nil, err
	}
	if limit, ok := node.(*plan.Limit); ok && keepsFirstRow(limit) {
		node = limit.Input
	}
	rows, err := s.flatten(node, c)
	if err != nil {
		return nil, err
	}
	return s.anyRow(rows.right, c.domain, rows.conds)
}

// anyRow returns whether some row of right, or the one row that nil stands for, meets the conditions.
func (b *block) anyRow(right plan.Node, d *domain, conds []plan.Expr) (plan.Expr, error) {
	switch {
	case right == nil:
		return choose(plan.And(conds...), boolean(true), boolean(false)), nil
	case len(conds) > 0:
		return b.await(plan.Mark, right, d, conds...).Mark, nil
	}
	// The answer is the same for all rows, so it is a scalar.
	found := named("found", boolean(true))
	b.await(plan.Inner, &plan.OneRow{Unary: plan.Unary{Input: project(firstRow(right), found)}}, nil)
	return function.Call("is not null", found.Column)
}
