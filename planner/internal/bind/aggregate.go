package bind

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func isAggregate(name string) bool {
	return aggregate.Exists(name) || name == "percentile_cont" || name == "percentile_disc"
}

// aggregateUse is an aggregate as written. An ordered one is computed by several plain calls.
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
	if use.args, err = mapAll(e.Args, s.value); err != nil {
		return nil, err
	}
	if use.order, err = mapAll(e.OrderBy, s.sortKey); err != nil {
		return nil, err
	}
	if e.Filter != nil {
		use.filter, err = s.condition(e.Filter)
	}
	return use, err
}

func (s site) sortKey(order ast.Order) (plan.SortKey, error) {
	e, err := s.value(order.Expr)
	return plan.SortKey{Expr: e, Desc: order.Desc, NullsFirst: order.NullsFirst}, err
}

func (u *aggregateUse) result() (plan.Expr, error) {
	var result plan.Expr
	switch name := u.syntax.Name; {
	case u.syntax.WithinGroup || strings.HasPrefix(name, "percentile_"):
		return u.withinGroup()
	case len(u.order) == 1 && len(u.args) == 1 && (name == "first" || name == "last"):
		result = u.endOf(u.args[0], u.order[0], name == "first")
	case len(u.order) > 0 && slices.Contains([]string{"first", "last", "arbitrary", "any_value", "string_agg", "group_concat", "listagg"}, name):
		return nil, fault.New(fault.ErrUnsupported, "this ORDER BY inside %s is not supported; only first and last take one, of one key", name)
	default:
		result = u.plain(name, nil, u.args...)
	}
	return result, u.err
}

// plain adds one call, over the rows that pass the use's filter and also, if it is not nil.
func (u *aggregateUse) plain(name string, also plan.Expr, args ...plan.Expr) plan.Expr {
	call, err := aggregate.Bind(name, slices.Clone(args))
	if err != nil {
		return u.keep(nil, err)
	}
	call.Distinct = u.syntax.Distinct
	call.Filter = plan.And(slices.Concat(plan.Conjuncts(u.filter), plan.Conjuncts(also))...)
	shield(call)
	switch aggregate.Of(call).Keeps {
	case aggregate.Quantity:
		call.Column.Attrs = lastingAttrs(args[0])
	case aggregate.Units:
		call.Column.Attrs = slices.DeleteFunc(lastingAttrs(args[0]), func(attr types.Attr) bool { return attr.Name == "standard_name" })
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

// endOf returns x in the first or the last row by a key. arg_min and arg_max alone would
// pass over the rows where x or the key is NULL.
func (u *aggregateUse) endOf(x plan.Expr, key plan.SortKey, first bool) plan.Expr {
	extreme, nullKeysDecide := "arg_max", "bool_and"
	if first != key.Desc {
		extreme = "arg_min"
	}
	if first == key.NullsFirst {
		nullKeysDecide = "bool_or"
	}
	value, keyless := u.plain(extreme, nil, x, key.Expr), u.call("is null", key.Expr)
	return &plan.Case{
		Conds:   []plan.Expr{u.plain(nullKeysDecide, nil, keyless), u.plain(extreme, nil, u.call("is null", x), key.Expr)},
		Results: []plan.Expr{u.plain(u.syntax.Name, keyless, x), null(value.ResultType())},
		Else:    value,
	}
}

// withinGroup rewrites a percentile or a mode as the plain aggregate of its order key.
func (u *aggregateUse) withinGroup() (plan.Expr, error) {
	name := u.syntax.Name
	quantile := strings.Replace(name, "percentile_", "quantile_", 1)
	switch {
	case name == "mode" && len(u.args) == 0 && len(u.order) == 1:
		result := u.plain(name, nil, u.order[0].Expr)
		return result, u.err
	case !strings.HasPrefix(quantile, "quantile_"):
		return nil, fault.New(fault.ErrUnsupported, "WITHIN GROUP is only for percentile_cont(fraction), percentile_disc(fraction) and mode()")
	case len(u.args) != 1 || len(u.order) != 1 || !u.syntax.WithinGroup:
		return nil, fault.New(fault.ErrQuery, "write %s(fraction) WITHIN GROUP (ORDER BY value)", name)
	}
	var result plan.Expr
	switch x, fraction := u.order[0].Expr, u.args[0]; {
	case !u.order[0].Desc:
		result = u.plain(quantile, nil, x, fraction)
	case quantile == "quantile_cont":
		result = u.plain(quantile, nil, x, u.call("-", bigint(1), fraction))
	case x.ResultType().IsNumeric():
		// Between two rows, 1 - fraction would pick the wrong one.
		result = u.call("-", u.plain(quantile, nil, u.call("-", x), fraction))
	default:
		return nil, fault.New(fault.ErrUnsupported, "%s in descending order is supported only for numbers", name)
	}
	return result, u.err
}
