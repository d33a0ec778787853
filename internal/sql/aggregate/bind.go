// Package aggregate defines the aggregate functions: their types, and the
// accumulators that grouping and windows share.
package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// signature is what a function takes and gives.
type signature struct {
	args    int // those that have a value for each row
	accepts func(types.Type) bool
	result  func(first types.Type) types.Type
}

func anything(types.Type) bool   { return true }
func boolean(t types.Type) bool  { return t.Kind == types.Bool || t.Kind == types.Null }
func textual(t types.Type) bool  { return t.Kind == types.String || t.Kind == types.Null }
func numeric(t types.Type) bool  { return t.IsNumeric() || t.Kind == types.Null }
func integral(t types.Type) bool { return t.IsInteger() || t.Kind == types.Null }
func summable(t types.Type) bool { return numeric(t) || boolean(t) || t.Kind == types.Duration }
func temporal(t types.Type) bool { return t.IsInstant() || t.Kind == types.Duration }

func continuous(t types.Type) bool { return numeric(t) || temporal(t) }

func same(t types.Type) types.Type { return t }
func bigint(types.Type) types.Type { return types.Of(types.Int64) }
func double(types.Type) types.Type { return types.Of(types.Float64) }
func truth(types.Type) types.Type  { return types.Of(types.Bool) }
func text(types.Type) types.Type   { return types.Of(types.String) }

func sumType(t types.Type) types.Type {
	switch {
	case t.IsFloat():
		return double(t)
	case t.Kind == types.Duration:
		return t
	default:
		return bigint(t)
	}
}

func meanType(t types.Type) types.Type {
	if t.Kind == types.Date {
		t.Kind = types.Timestamp
	}
	if temporal(t) {
		return t
	}
	return double(t)
}

func quantileType(t types.Type) types.Type {
	if t.IsFloat() || !continuous(t) {
		return t
	}
	return meanType(t)
}

// Bind checks a call and gives it a result column. count(*) has no arguments.
// The caller adds Distinct and Filter, and may rename the column.
func Bind(name string, args []plan.Expr) (*plan.AggCall, error) {
	f := Lookup(name)
	if f == nil {
		return nil, fault.New(fault.ErrQuery, "there is no aggregate function named %s", name)
	}
	call := &plan.AggCall{Name: f.Name, Args: args, Column: &plan.Column{Name: f.Name}}
	if f.Has(TakesStar) && len(args) == 0 {
		call.Column.Type = f.takes.result(types.Type{})
		return call, nil
	}
	if f.params != nil {
		if err := f.params(call, name); err != nil {
			return nil, err
		}
	}
	if len(call.Args) != f.takes.args {
		return nil, fault.New(fault.ErrQuery, "%s takes %s, not %d", name, [...]string{1: "one argument", 2: "two arguments"}[f.takes.args], len(args))
	}
	for _, arg := range call.Args {
		if !f.takes.accepts(arg.ResultType()) {
			return nil, fault.New(fault.ErrQuery, "%s cannot be applied to %s; cast the argument", name, arg.ResultType())
		}
	}
	call.Column.Type = f.takes.result(firstType(call))
	// Those that make a timestamp of dates measure between them.
	if call.Column.Type.Calendar == calendar.Mixed && f.takes.result(types.Of(types.Date)).Kind == types.Timestamp {
		return nil, fault.New(fault.ErrUnsupported, "%s counts days, but these times come from files with different calendars; read the files of one calendar", name)
	}
	return call, nil
}

func half(call *plan.AggCall, _ string) error {
	call.Params = []types.Value{types.FloatValue(0.5)}
	return nil
}

func takeFraction(call *plan.AggCall, name string) error {
	value, err := takeParam(call, name, "a fraction")
	if err != nil {
		return err
	}
	if value.Type.IsInteger() {
		value.Float = float64(value.Int)
	}
	if value.Null || !value.Type.IsNumeric() || math.Abs(value.Float-0.5) > 0.5 {
		return fault.New(fault.ErrQuery, "the fraction of %s must be a number from 0 to 1", name)
	}
	call.Params = []types.Value{types.FloatValue(value.Float)}
	return nil
}

// fromTheTop has a quantile count from the greatest value. The excess takes
// a discrete one past the row at which it would stop, coming from below.
func fromTheTop(excess float64) func(*plan.AggCall) {
	return func(call *plan.AggCall) { call.Params[0].Float = min(1-call.Params[0].Float+excess, 1) }
}

func takeSeparator(call *plan.AggCall, name string) (err error) {
	separator := types.TextValue(",")
	if len(call.Args) > 1 {
		if separator, err = takeParam(call, name, "a separator"); err != nil {
			return err
		}
	}
	if separator.Type.Kind != types.String || separator.Null {
		return fault.New(fault.ErrQuery, "the separator of %s must be text", name)
	}
	call.Params = []types.Value{separator}
	return nil
}

func takeParam(call *plan.AggCall, name, what string) (types.Value, error) {
	if len(call.Args) != 2 || len(plan.ColumnsOf(call.Args[1])) > 0 {
		return types.Value{}, fault.New(fault.ErrQuery, "%s takes a value and %s, which must be a constant", name, what)
	}
	param := call.Args[1]
	call.Args = call.Args[:1:1]
	return eval.Constant(param)
}
