package bind

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func isGeometricMean(name string) bool { return name == "geomean" || name == "geometric_mean" }

// geometricMean is a formula of other functions, and so has their kernels.
func (u *aggregateUse) geometricMean() plan.Expr {
	if len(u.args) != 1 {
		return u.keep(nil, fault.New(fault.ErrQuery, "%s takes one argument, not %d", u.syntax.Name, len(u.args)))
	}
	return u.call("exp", u.plain("avg", nil, u.call("ln", u.args[0])))
}

// aggregateArgument binds an argument. COUNT also takes a list in parentheses, as one value that is never NULL.
func (s site) aggregateArgument(call *ast.Call, e ast.Expr) (plan.Expr, error) {
	row, ok := e.(*ast.Row)
	if !ok || call.Name != "count" && call.Name != "approx_count_distinct" {
		return s.value(e)
	}
	keys, err := mapAll(row.Items, func(item ast.Expr) (plan.SortKey, error) { return s.sortKey(ast.Order{Expr: item}) })
	return function.SortKey(keys), err
}

// fill binds fill(x), which replaces a NULL with the value on the line through the nearest
// values before and after it, or at either end, through the nearest two.
func (s site) fill(e *ast.Call, window *plan.Window) (plan.Expr, error) {
	if len(e.Args) != 1 || len(window.OrderBy) != 1 || aggregateClause(e) != "" || e.IgnoreNulls {
		return nil, fault.New(fault.ErrQuery, "write fill(value) OVER (… ORDER BY key), with one key")
	}
	var f formula
	x, key := f.keep(s.value(e.Args[0])), window.OrderBy[0].Expr
	if t := key.ResultType(); t.IsInstant() || t.Kind == types.Duration {
		key = f.call("epoch_us", key)
	}
	if f.err == nil && (!x.ResultType().IsNumeric() || !key.ResultType().IsNumeric()) {
		return nil, fault.New(fault.ErrUnsupported, "fill takes a number, in the order of a number or a time")
	}
	double := func(e plan.Expr) plan.Expr { return f.keep(function.Cast(e, types.Of(types.Float64), false)) }
	known := plan.And(f.call("is not null", x), f.call("is not null", key))
	neighbours := func(of plan.Expr) (near [4]plan.Expr) { // the second before, the first before, the first after, the second after
		for i, name := range []string{"lag", "lag", "lead", "lead"} {
			args := []plan.Expr{plan.Where(known, double(of)), bigint([...]int64{2, 1, 1, 2}[i]), null(types.Of(types.Float64))}
			call := plan.AggCall{Column: &plan.Column{Name: name, Type: types.Of(types.Float64)}, Name: name, Args: args}
			near[i] = s.addWindowCall(window, &plan.WindowCall{AggCall: call, IgnoreNulls: true, Frame: defaultFrame(window.OrderBy)})
		}
		return near
	}
	values, keys := neighbours(x), neighbours(key)
	line := func(a, b int) plan.Expr {
		part := f.call("/", f.call("-", double(key), keys[a]), f.call("nullif", f.call("-", keys[b], keys[a]), bigint(0)))
		return f.call("+", values[a], f.call("*", part, f.call("-", values[b], values[a])))
	}
	between := plan.And(f.call("is not null", values[1]), f.call("is not null", values[2]))
	guess := f.call("coalesce", choose(between, line(1, 2), f.call("coalesce", line(0, 1), line(2, 3))), values[1], values[2])
	if x.ResultType().IsInteger() {
		guess = f.call("trunc", guess)
	}
	guess = plan.Where(f.call("is not null", key), f.keep(function.Cast(guess, x.ResultType(), true)))
	return f.call("coalesce", x, guess), f.err
}
