package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func isAggregate(name string) bool {
	return aggregate.Exists(name) || isGeometricMean(name) || name == "percentile_cont" || name == "percentile_disc"
}

// aggregateUse is an aggregate as written. An ordered one may be computed by several plain calls.
type aggregateUse struct {
	formula
	syntax *ast.Call
	args   []plan.Expr
	order  []plan.SortKey
	filter plan.Expr
	// add puts a call in its Aggregate or Window, and returns its result.
	add func(*plan.AggCall) *plan.Column
}

// aggregateCall binds an aggregate without OVER.
func (s site) aggregateCall(e *ast.Call) (plan.Expr, error) {
	if s.outer == nil || s.probing {
		if err := s.permit(aggregates, e.Offset()); err != nil {
			return nil, err
		}
	}
	use, err := s.inside("the argument of an aggregate function", 0).aggregateOperands(e)
	if err != nil {
		return nil, err
	}
	// An aggregate of nothing but an outer query's columns belongs to that query.
	columns := plan.ColumnsOf(use.args...)
	var crossed []*boundary
	for len(columns) > 0 && s.outer != nil && !slices.ContainsFunc(columns, func(c *plan.Column) bool { return !s.outer.used[c] }) {
		crossed, s = append(crossed, s.outer), s.outer.site
	}
	if err := s.permit(aggregates, e.Offset()); err != nil {
		return nil, err
	}
	if crossed != nil && (use.filter != nil || use.order != nil) {
		return nil, fault.New(fault.ErrUnsupported, "an aggregate of an outer query's columns cannot take FILTER or ORDER BY")
	}
	use.add = func(call *plan.AggCall) *plan.Column {
		column := s.addCall(call)
		for _, edge := range crossed {
			edge.used[column] = true
		}
		return column
	}
	return use.result()
}

func (s site) aggregateOperands(e *ast.Call) (use *aggregateUse, err error) {
	switch f := aggregate.Lookup(e.Name); {
	case e.IgnoreNulls:
		return nil, fault.New(fault.ErrQuery, "%s cannot take IGNORE NULLS; use FILTER (WHERE … IS NOT NULL)", e.Name)
	case e.Star && (f == nil || !f.Has(aggregate.TakesStar) || e.Distinct):
		return nil, fault.New(fault.ErrQuery, "only COUNT(*) takes a *; name a column")
	}
	use = &aggregateUse{syntax: e}
	if use.args, err = mapAll(e.Args, func(arg ast.Expr) (plan.Expr, error) { return s.aggregateArgument(e, arg) }); err != nil {
		return nil, err
	}
	if use.order, err = mapAll(e.OrderBy, s.sortKey); err != nil {
		return nil, err
	}
	filters, err := mapAll(slices.DeleteFunc([]ast.Expr{s.aggregatesOnly, e.Filter}, func(e ast.Expr) bool { return e == nil }), s.condition)
	use.filter = plan.And(filters...)
	return use, err
}

func (s site) sortKey(order ast.Order) (plan.SortKey, error) {
	e, err := s.value(order.Expr)
	return plan.SortKey{Expr: e, Desc: order.Desc, NullsFirst: order.NullsFirst}, err
}

func (u *aggregateUse) result() (plan.Expr, error) {
	var result plan.Expr
	if isGeometricMean(u.syntax.Name) && !u.syntax.WithinGroup {
		result = u.geometricMean()
	} else if u.syntax.WithinGroup || !aggregate.Exists(u.syntax.Name) {
		result = u.withinGroup()
	} else {
		result = u.ordered(u.syntax.Name, u.args...)
	}
	return result, u.err
}

// plain adds one call, without regard to the use's order.
func (u *aggregateUse) plain(name string, also plan.Expr, args ...plan.Expr) plan.Expr {
	call, err := aggregate.Bind(name, slices.Clone(args))
	if err != nil {
		return u.keep(nil, err)
	}
	return u.complete(call, also)
}

// complete adds a call, over the rows that pass the use's filter and also, if it is not nil.
func (u *aggregateUse) complete(call *plan.AggCall, also plan.Expr) plan.Expr {
	args := slices.Clone(call.Args)
	call.Distinct = u.syntax.Distinct
	call.Filter = plan.And(slices.Concat(plan.Conjuncts(u.filter), plan.Conjuncts(also))...)
	shield(call)
	if len(args) > 0 {
		call.Column.Attrs = lastingAttrs(args[0], aggregate.Of(call).Keeps)
	}
	return u.add(call)
}

// shield keeps the rows that a call's filter leaves out from causing errors, in its arguments or later in the filter.
func shield(call *plan.AggCall) {
	guard := plan.And(slices.DeleteFunc(plan.Conjuncts(call.Filter), plan.IsVolatile)...)
	for i, arg := range call.Args {
		if guard != nil && function.MayFail(arg) {
			call.Args[i] = plan.Where(guard, arg)
		}
	}
	if _, several := call.Filter.(*plan.Logic); several && function.MayFail(call.Filter) {
		call.Filter = choose(call.Filter, boolean(true), boolean(false)) // a WHEN takes NULL as false, and stops there
	}
}
