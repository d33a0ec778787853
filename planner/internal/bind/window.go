package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func windowFunctions() []string {
	return []string{"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "first_value", "last_value", "nth_value", "fill"}
}

func isWindowFunction(name string) bool { return slices.Contains(windowFunctions(), name) }

// windowCall binds a call with OVER.
func (s site) windowCall(e *ast.Call) (plan.Expr, error) {
	if err := s.permit(windows, e.Offset()); err != nil {
		return nil, err
	}
	s = s.inside("another window function", aggregates)
	window, frame, err := s.over(e.Over)
	if err != nil {
		return nil, err
	}
	name := e.Name
	if name == "fill" {
		return s.fill(e, window)
	}
	if f := aggregate.Lookup(name); f != nil && aggregateClause(e) == "" {
		name = cmp.Or(f.Window, name)
	}
	if isWindowFunction(name) {
		call, err := s.windowFunction(name, e)
		if err != nil {
			return nil, err
		}
		call.Frame = frame
		return s.addWindowCall(window, call), nil
	}
	use, err := s.aggregateOperands(e)
	if err != nil {
		return nil, err
	}
	use.add = func(call *plan.AggCall) *plan.Column {
		return s.addWindowCall(window, &plan.WindowCall{AggCall: *call, Aggregate: true, Frame: frame})
	}
	return use.result()
}

// windowFunction binds a call that is not an aggregate, with the arguments that plan.WindowCall lists.
func (s site) windowFunction(name string, e *ast.Call) (*plan.WindowCall, error) {
	least, most, takes := windowSignature(name)
	picksValue := strings.HasPrefix(takes, "a value")
	switch clause := aggregateClause(e); {
	case clause != "":
		return nil, fault.New(fault.ErrUnsupported, "%s cannot take %s", e.Name, clause)
	case len(e.Args) < least || len(e.Args) > most:
		return nil, fault.New(fault.ErrQuery, "%s takes %s", e.Name, takes)
	case e.IgnoreNulls && !picksValue:
		return nil, fault.New(fault.ErrQuery, "%s cannot take IGNORE NULLS", e.Name)
	}
	args, err := mapAll(e.Args, s.expr)
	if err != nil {
		return nil, err
	}
	var f formula
	column := &plan.Column{Name: name, Type: types.Of(types.Int64)}
	if picksValue {
		args[0] = f.keep(s.settled.Settle(args[0]))
		column.Type, column.Attrs = args[0].ResultType(), lastingAttrs(args[0], plan.KeepsValue)
	}
	switch name {
	case "percent_rank", "cume_dist":
		column.Type = types.Of(types.Float64)
	case "ntile", "nth_value":
		args[most-1] = f.keep(function.Cast(args[most-1], types.Of(types.Int64), false))
	case "lag", "lead":
		args = append(args, []plan.Expr{bigint(1), null(column.Type)}[len(args)-1:]...)
		args[1] = f.keep(function.Cast(args[1], types.Of(types.Int64), false))
		args[2] = f.keep(s.settled.Settle(f.keep(function.Cast(args[2], column.Type, false))))
	}
	return &plan.WindowCall{AggCall: plan.AggCall{Column: column, Name: name, Args: args}, IgnoreNulls: e.IgnoreNulls}, f.err
}

func windowSignature(name string) (least, most int, takes string) {
	switch name {
	case "ntile":
		return 1, 1, "a number of buckets"
	case "lag", "lead":
		return 1, 3, "a value, then optionally an offset and a default"
	case "first_value", "last_value":
		return 1, 1, "a value"
	case "nth_value":
		return 2, 2, "a value and a row's number"
	default:
		return 0, 0, "no arguments"
	}
}

// over binds an OVER clause, as a Window without calls and a frame.
func (s site) over(written *ast.Window) (*plan.Window, plan.Frame, error) {
	spec, err := s.spelledOut(*written)
	if err != nil {
		return nil, plan.Frame{}, fault.At(written.Offset(), err)
	}
	window := &plan.Window{}
	if window.PartitionBy, err = mapAll(spec.PartitionBy, s.value); err != nil {
		return nil, plan.Frame{}, err
	}
	if window.OrderBy, err = mapAll(spec.OrderBy, s.sortKey); err != nil {
		return nil, plan.Frame{}, err
	}
	frame, err := s.frame(spec.Frame, window.OrderBy)
	return window, frame, fault.At(written.Offset(), err)
}

// spelledOut fills a window in from the named ones that it extends.
func (s site) spelledOut(w ast.Window) (ast.Window, error) {
	defined := s.syntax.Windows
	for steps := 0; w.Base != ""; steps++ {
		found := matching(w.Base, defined, func(named ast.NamedWindow) string { return named.Name })
		switch {
		case len(found) == 0:
			return w, fault.New(fault.ErrQuery, "window %q does not exist; define it in a WINDOW clause", w.Base)
		case len(found) > 1:
			return w, fault.New(fault.ErrQuery, "window %q is defined twice", w.Base)
		case steps == len(defined):
			return w, fault.New(fault.ErrQuery, "window %q is defined in terms of itself", w.Base)
		}
		base := *found[0].Window
		if base.PartitionBy != nil && w.PartitionBy != nil || base.OrderBy != nil && w.OrderBy != nil || base.Frame != nil && w.Frame != nil {
			return w, fault.New(fault.ErrQuery, "a window that extends %q cannot replace its PARTITION BY, ORDER BY or frame", w.Base)
		}
		w.Base, w.Frame = base.Base, cmp.Or(w.Frame, base.Frame)
		w.PartitionBy, w.OrderBy = slices.Concat(w.PartitionBy, base.PartitionBy), slices.Concat(w.OrderBy, base.OrderBy)
	}
	return w, nil
}

// windowCallPlace is the same for equal calls, and seldom for others.
type windowCallPlace struct {
	window     *plan.Window
	hash       uint64
	start, end int64
}

// addWindowCall puts a call in the block's one Window with that partitioning and order.
func (b *block) addWindowCall(window *plan.Window, call *plan.WindowCall) *plan.Column {
	i := slices.IndexFunc(b.windows, func(other *plan.Window) bool { return sameWindow(window, other) })
	if i < 0 {
		b.windows = append(b.windows, window)
	} else {
		window = b.windows[i]
	}
	place := windowCallPlace{window, b.hashOf(&call.AggCall), call.Frame.Start.Rows, call.Frame.End.Rows}
	for _, other := range b.windowCalls[place] {
		if sameCall(&call.AggCall, &other.AggCall) && call.IgnoreNulls == other.IgnoreNulls && sameFrame(call.Frame, other.Frame) {
			return other.Column
		}
	}
	if b.windowCalls == nil {
		b.windowCalls = map[windowCallPlace][]*plan.WindowCall{}
	}
	window.Calls, b.windowCalls[place] = append(window.Calls, call), append(b.windowCalls[place], call)
	b.computed[call.Column] = windows
	return call.Column
}

func sameWindow(a, b *plan.Window) bool {
	return includes(a.PartitionBy, b.PartitionBy) && includes(b.PartitionBy, a.PartitionBy) &&
		slices.EqualFunc(a.OrderBy, b.OrderBy, func(a, b plan.SortKey) bool {
			return a.Desc == b.Desc && a.NullsFirst == b.NullsFirst && plan.Equal(a.Expr, b.Expr)
		})
}

func includes(all, some []plan.Expr) bool {
	return !slices.ContainsFunc(some, func(e plan.Expr) bool {
		return !slices.ContainsFunc(all, func(other plan.Expr) bool { return plan.Equal(e, other) })
	})
}
