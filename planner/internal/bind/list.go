package bind

import (
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// No value is a list. One that is written out, or is a constant, is taken apart while the query is bound.

var errListValue = fault.New(fault.ErrUnsupported, "a list as a value is not supported; it can stand in IN, ANY, ALL, unnest(…) or read(…)")

// list returns the items of a list. For anything else, ok is false.
func (b *binder) list(e ast.Expr) (items []ast.Expr, ok bool, err error) {
	if value, isGiven, err := b.given(e); isGiven {
		for _, item := range value.Items {
			items = append(items, preparedValue(e, asWritten(item)))
		}
		b.work += len(items)
		return items, value.Items != nil, fault.At(e.Offset(), err)
	}
	switch e := e.(type) {
	case *ast.List:
		return e.Items, true, nil
	case *ast.Call:
		switch f := aggregate.Lookup(e.Name); {
		case e.Name == "list_value":
			return e.Args, true, nil
		case e.Name == "range" || e.Name == "generate_series":
			items, err = b.seriesItems(e)
			return items, true, fault.At(e.Offset(), err)
		case len(e.Args) > 0 && (f != nil && f.Has(aggregate.TakesFractions) || strings.HasPrefix(e.Name, "percentile_")):
			return b.quantiles(e)
		}
	}
	return nil, false, nil
}

// quantiles returns a call for each of a list of fractions.
func (b *binder) quantiles(e *ast.Call) (calls []ast.Expr, ok bool, err error) {
	last := len(e.Args) - 1
	fractions, ok, err := b.list(e.Args[last])
	for _, fraction := range fractions {
		call := *e
		call.Args = append(e.Args[:last:last], fraction)
		calls = append(calls, &call)
	}
	return calls, ok, err
}

func (b *binder) seriesItems(e *ast.Call) ([]ast.Expr, error) {
	count, nth, err := b.progression(&ast.TableCall{Pos: e.Pos, Name: e.Name, Args: e.Args})
	if err != nil {
		return nil, err
	}
	if count > limits.ListItems {
		return nil, fault.New(fault.ErrLimit, "a list can have at most %d items; put %s(…) in FROM", limits.ListItems, e.Name)
	}
	items := make([]ast.Expr, count)
	for i := range items {
		item, err := nth(bigint(int64(i)))
		if err != nil {
			return nil, err
		}
		value, err := eval.Constant(item)
		if err != nil {
			return nil, err
		}
		items[i] = preparedValue(e, asWritten(value))
	}
	b.work += count
	return items, nil
}

// listFor returns the items of an argument that must be a list.
func (b *binder) listFor(what string, e ast.Expr) ([]ast.Expr, error) {
	items, ok, err := b.list(e)
	if err == nil && !ok {
		err = fault.At(e.Offset(), fault.New(fault.ErrUnsupported, "%s needs a list that is written out as [a, b], or is a parameter or a variable", what))
	}
	return items, err
}

// spread puts the items of any lists among some expressions in their places.
func (b *binder) spread(exprs []ast.Expr) (all []ast.Expr, err error) {
	for _, e := range exprs {
		switch items, ok, err := b.list(e); {
		case err != nil:
			return nil, err
		case ok:
			all = append(all, items...)
		default:
			all = append(all, e)
		}
	}
	return all, nil
}

// each binds a comparison with ANY or ALL of a list.
func (s site) each(e *ast.Each) (plan.Expr, error) {
	items, err := s.listFor("ANY or ALL", e.List)
	if err != nil {
		return nil, err
	}
	var f formula
	if e.Operator == "=" && !e.All {
		return s.isIn(&ast.In{Pos: e.Pos, Expr: e.Expr, List: items})
	}
	if e.Operator == "<>" && e.All {
		return f.call("not", f.keep(s.isIn(&ast.In{Pos: e.Pos, Expr: e.Expr, List: items}))), f.err
	}
	left := f.keep(s.expr(e.Expr))
	result := &plan.Logic{Or: !e.All, Args: []plan.Expr{boolean(e.All)}}
	for _, item := range items {
		result.Args = append(result.Args, f.call(e.Operator, left, f.keep(s.expr(item))))
	}
	return result, f.err
}

// listContains binds x IN [a, b], which unlike x IN (a, b) is NULL only if x is.
func (s site) listContains(e *ast.Call) (plan.Expr, error) {
	if len(e.Args) != 2 {
		return nil, fault.New(fault.ErrQuery, "%s takes a list and a value", e.Name)
	}
	written, err := s.listFor("IN without parentheses", e.Args[0])
	if err != nil {
		return nil, err
	}
	var f formula
	left := f.keep(s.expr(e.Args[1]))
	var constants, tests []plan.Expr
	for _, item := range written {
		bound := f.keep(s.expr(item))
		if constant, ok := bound.(*plan.Const); !ok {
			tests = append(tests, f.call("coalesce", f.call("=", left, bound), boolean(false)))
		} else if !constant.Value.Null {
			constants = append(constants, constant)
		}
	}
	if constants == nil {
		tests = append(tests, plan.Where(f.call("is not null", left), boolean(false)))
	} else {
		tests = append(tests, f.keep(function.In(left, constants)))
	}
	return or(tests...), f.err
}
