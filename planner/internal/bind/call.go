package bind

import (
	"cmp"
	"slices"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// call binds a function or an operator. The user's macros and functions come before the built-in ones.
func (s site) call(e *ast.Call) (plan.Expr, error) {
	if macro := s.scope.Macros[e.Name]; macro != nil {
		return s.macroCall(e, macro)
	}
	return s.functionCall(e)
}

func (s site) functionCall(e *ast.Call) (plan.Expr, error) {
	user, special := s.scope.Functions[e.Name], specialForm(e.Name)
	switch {
	case user == nil && e.Over != nil && (isWindowFunction(e.Name) || isAggregate(e.Name)):
		return s.windowCall(e)
	case user == nil && isAggregate(e.Name):
		return s.aggregateCall(e)
	case user == nil && isWindowFunction(e.Name):
		return nil, fault.New(fault.ErrQuery, "%s is a window function, and needs an OVER clause", e.Name)
	case user == nil && special == nil && !function.Exists(e.Name) && !slices.Contains(boundHere(), e.Name):
		return nil, s.unknownFunction(e.Name)
	}
	if clause := cmp.Or(aggregateClause(e), windowClause(e)); clause != "" {
		return nil, fault.New(fault.ErrQuery, "%s is not an aggregate or a window function, so it cannot take %s", e.Name, clause)
	}
	if user == nil && special != nil {
		return special(s, e)
	}
	if bound, err := s.specialOperands(e); bound != nil || err != nil {
		return bound, err
	}
	args, err := mapAll(e.Args, s.expr)
	if err != nil {
		return nil, err
	}
	s.learnArguments(e, args)
	switch {
	case user != nil:
		return user(s.ctx, args)
	case e.Name == "timezone" && len(args) == 2:
		return function.AtTimeZone(args[1], args[0])
	case e.Name == "nearest":
		return s.inEachGrid(e.Name, args, site.nearest)
	case e.Name == "cell_area":
		return s.inEachGrid(e.Name, args, site.cellArea)
	case e.Name == "coverage":
		return s.coverage(args)
	case slices.Contains(boundHere(), e.Name):
		return s.clock(e.Name, args)
	case slices.Contains([]string{"=", "<>", "<", "<=", ">", ">="}, e.Name):
		s.warnOfNaN(e.Args, args)
	}
	return s.apply(e.Name, args...)
}

// boundHere returns the functions that need more than their arguments' values.
func boundHere() []string {
	return []string{"nearest", "cell_area", "coverage", "now", "current_timestamp", "get_current_timestamp", "current_date", "today"}
}

// aggregateClause names a part of a call that only aggregates take, or returns "".
func aggregateClause(e *ast.Call) string {
	switch {
	case e.Star:
		return "*"
	case e.Distinct:
		return "DISTINCT"
	case e.Filter != nil:
		return "FILTER"
	case len(e.OrderBy) > 0:
		return "ORDER BY"
	default:
		return ""
	}
}

// windowClause names a part of a call that only windows take, or returns "".
func windowClause(e *ast.Call) string {
	switch {
	case e.IgnoreNulls:
		return "IGNORE NULLS"
	case e.Over != nil:
		return "OVER"
	default:
		return ""
	}
}

// specialOperands binds an operator on rows or on an interval, which may have two parts.
// It returns nil for any other call.
func (s site) specialOperands(e *ast.Call) (plan.Expr, error) {
	if len(e.Args) != 2 {
		return nil, nil
	}
	_, rows := e.Args[0].(*ast.Row)
	before, _ := e.Args[0].(*ast.Interval)
	after, _ := e.Args[1].(*ast.Interval)
	switch {
	case rows && (e.Name == "=" || e.Name == "<>"):
		left, err := s.row(e.Args[0])
		if err != nil {
			return nil, err
		}
		equal, err := s.rowEquals(left, e.Args[1])
		if err != nil || e.Name == "=" {
			return equal, err
		}
		return function.Call("not", equal)
	case after != nil && (e.Name == "+" || e.Name == "-"):
		return s.shift(e.Args[0], e.Name, after)
	case before != nil && e.Name == "+":
		return s.shift(e.Args[1], e.Name, before)
	default:
		return nil, nil
	}
}

// shift adds or subtracts each part of an interval in turn.
func (s site) shift(operand ast.Expr, operator string, by *ast.Interval) (plan.Expr, error) {
	var f formula
	moved := f.keep(s.expr(operand))
	parts, err := s.interval(by)
	for _, part := range parts {
		if f.err == nil {
			moved = f.keep(s.apply(operator, moved, part))
		}
	}
	return moved, cmp.Or(f.err, err)
}

// clock returns the statement's time or date, in UTC.
func (s site) clock(name string, args []plan.Expr) (plan.Expr, error) {
	if len(args) > 0 {
		return nil, fault.New(fault.ErrQuery, "%s takes no arguments", name)
	}
	now, kind := s.scope.Now, types.Timestamp
	if name == "current_date" || name == "today" {
		now, kind = now.Truncate(24*time.Hour), types.Date
	}
	return &plan.Const{Value: types.Value{Type: types.Of(kind), Int: now.UnixMicro()}, Literal: plan.TimeLiteral, Zoned: kind == types.Timestamp}, nil
}
