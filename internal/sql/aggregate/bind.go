// Package aggregate defines the aggregate functions: their types, and the
// accumulators that grouping and windows share.
package aggregate

import (
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// signature is what a function takes and gives.
type signature struct {
	names   string // the canonical one first
	args    int    // those that have a value for each row
	accepts func(types.Type) bool
	result  func(first types.Type) types.Type
}

var signatures = [...]signature{
	{"count", 1, anything, bigint},
	{"count_if countif", 1, boolean, bigint},
	{"sum", 1, summable, sumType},
	{"avg mean", 1, continuous, meanType},
	{"min", 1, anything, same},
	{"max", 1, anything, same},
	{"product", 1, numeric, double},
	{"var_samp variance var", 1, numeric, double},
	{"var_pop", 1, numeric, double},
	{"stddev_samp stddev", 1, numeric, double},
	{"stddev_pop", 1, numeric, double},
	{"corr", 2, numeric, double},
	{"covar_samp covar", 2, numeric, double},
	{"covar_pop", 2, numeric, double},
	{"regr_count", 2, numeric, bigint},
	{"regr_avgx", 2, numeric, double},
	{"regr_avgy", 2, numeric, double},
	{"regr_sxx", 2, numeric, double},
	{"regr_syy", 2, numeric, double},
	{"regr_sxy", 2, numeric, double},
	{"regr_slope", 2, numeric, double},
	{"regr_intercept", 2, numeric, double},
	{"regr_r2", 2, numeric, double},
	{"arg_min argmin min_by", 2, anything, same},
	{"arg_max argmax max_by", 2, anything, same},
	{"bool_and every", 1, boolean, truth},
	{"bool_or", 1, boolean, truth},
	{"any_value", 1, anything, same},
	{"first arbitrary", 1, anything, same},
	{"last", 1, anything, same},
	{"median", 1, anything, quantileType},
	{"quantile_cont", 1, continuous, quantileType},
	{"quantile_disc quantile", 1, anything, same},
	{"mode", 1, anything, same},
	{"string_agg group_concat listagg", 1, textual, text},
}

func anything(types.Type) bool   { return true }
func boolean(t types.Type) bool  { return t.Kind == types.Bool || t.Kind == types.Null }
func textual(t types.Type) bool  { return t.Kind == types.String || t.Kind == types.Null }
func numeric(t types.Type) bool  { return t.IsNumeric() || t.Kind == types.Null }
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

func lookup(name string) (canonical string, found *signature) {
	for i := range signatures {
		for alias := range strings.FieldsSeq(signatures[i].names) {
			if strings.EqualFold(alias, name) {
				canonical, _, _ = strings.Cut(signatures[i].names, " ")
				return canonical, &signatures[i]
			}
		}
	}
	return "", nil
}

// Exists reports whether there is an aggregate function of this name, in any letter case.
func Exists(name string) bool {
	_, found := lookup(name)
	return found != nil
}

// Names returns the names of all aggregate functions, sorted.
func Names() []string {
	var names []string
	for _, s := range signatures {
		names = append(names, strings.Fields(s.names)...)
	}
	slices.Sort(names)
	return names
}

// Bind checks a call and gives it a result column. count(*) has no arguments.
// The caller adds Distinct and Filter, and may rename the column.
func Bind(name string, args []plan.Expr) (*plan.AggCall, error) {
	canonical, s := lookup(name)
	if s == nil {
		return nil, fault.New(fault.ErrQuery, "there is no aggregate function named %s", name)
	}
	call := &plan.AggCall{Name: canonical, Args: args, Column: &plan.Column{Name: canonical}}
	if canonical == "count" && len(args) == 0 {
		call.Column.Type = types.Of(types.Int64)
		return call, nil
	}
	if err := bindParams(call, name); err != nil {
		return nil, err
	}
	if len(call.Args) != s.args {
		return nil, fault.New(fault.ErrQuery, "%s takes %s, not %d", name, [...]string{1: "one argument", 2: "two arguments"}[s.args], len(args))
	}
	for _, arg := range call.Args {
		if !s.accepts(arg.ResultType()) {
			return nil, fault.New(fault.ErrQuery, "%s cannot be applied to %s; cast the argument", name, arg.ResultType())
		}
	}
	call.Column.Type = s.result(call.Args[0].ResultType())
	return call, nil
}

// bindParams moves the arguments that are not per row to Params.
func bindParams(call *plan.AggCall, name string) error {
	switch call.Name {
	case "median":
		call.Params = []types.Value{types.FloatValue(0.5)}
	case "quantile_cont", "quantile_disc":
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
	case "string_agg":
		separator := types.TextValue(",")
		if len(call.Args) > 1 {
			var err error
			if separator, err = takeParam(call, name, "a separator"); err != nil {
				return err
			}
		}
		if separator.Type.Kind != types.String || separator.Null {
			return fault.New(fault.ErrQuery, "the separator of %s must be text", name)
		}
		call.Params = []types.Value{separator}
	}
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
