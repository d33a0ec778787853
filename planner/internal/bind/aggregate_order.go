package bind

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ordered adds a call over rows in the use's order. One that picks a row needs no sort, and so keeps little.
func (u *aggregateUse) ordered(name string, args ...plan.Expr) plan.Expr {
	call, err := aggregate.Bind(name, slices.Clone(args))
	if err != nil {
		return u.keep(nil, err)
	}
	switch f := aggregate.Of(call); {
	case len(u.order) == 0:
	case !aggregate.Ordered(call):
		if f.Descend != nil && len(u.order) == 1 && u.order[0].Desc {
			f.Descend(call)
		}
	case f.Picks == aggregate.FirstRow || f.Picks == aggregate.LastRow:
		return u.endOf(call, f.Picks == aggregate.FirstRow)
	case f.Picks == aggregate.FirstValue:
		return u.plain("arg_min", nil, args[0], function.SortKey(u.order))
	case f.Picks == aggregate.AtLeast || f.Picks == aggregate.AtGreatest:
		by := plan.SortKey{Expr: args[1], Desc: f.Picks == aggregate.AtGreatest}
		return u.plain("arg_min", u.call("is not null", by.Expr), args[0], function.SortKey(append([]plan.SortKey{by}, u.order...)))
	case u.syntax.Distinct && slices.ContainsFunc(u.order, func(key plan.SortKey) bool { return !includes(args, []plan.Expr{key.Expr}) }):
		return u.keep(nil, fault.New(fault.ErrQuery, "with DISTINCT, %s can be ordered only by its argument", name))
	default:
		call.Args, call.Sorted = append(call.Args, function.SortKey(u.order)), true
	}
	return u.complete(call, nil)
}

// endOf returns a call's argument in the first or the last row. arg_min and
// arg_max alone would pass over the rows where that or the key is NULL.
func (u *aggregateUse) endOf(call *plan.AggCall, first bool) plan.Expr {
	x, key := call.Args[0], u.order[0]
	if len(u.order) > 1 {
		key = plan.SortKey{Expr: function.SortKey(u.order)}
	}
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
		Results: []plan.Expr{u.complete(call, keyless), null(x.ResultType())},
		Else:    value,
	}
}

// withinGroup rewrites a percentile or a mode as the aggregate of its order key.
func (u *aggregateUse) withinGroup() plan.Expr {
	name := strings.Replace(u.syntax.Name, "percentile_", "quantile_", 1)
	switch f := aggregate.Lookup(name); {
	case f != nil && f.Reduction == aggregate.Commonest && len(u.args) == 0 && len(u.order) == 1:
	case f == nil || f.Descend == nil:
		return u.keep(nil, fault.New(fault.ErrUnsupported, "WITHIN GROUP is only for percentile_cont(fraction), percentile_disc(fraction) and mode()"))
	case len(u.args) != 1 || len(u.order) != 1 || !u.syntax.WithinGroup:
		return u.keep(nil, fault.New(fault.ErrQuery, "write %s(fraction) WITHIN GROUP (ORDER BY value)", u.syntax.Name))
	}
	return u.ordered(name, append([]plan.Expr{u.order[0].Expr}, u.args...)...)
}
