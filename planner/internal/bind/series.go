package bind

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// maxMonthSteps is more months than timestamps span.
const maxMonthSteps = 1 << 23

// series binds range, which stops before its end, or generate_series, which includes it.
// It is a grid of one dimension, so it costs no memory and runs in parallel.
func (b *binder) series(call *ast.TableCall) (plan.Node, error) {
	count, nth, err := b.progression(call)
	if err != nil {
		return nil, err
	}
	scan := countingScan(call.Name, count)
	value, err := nth(scan.Reads[0].Column)
	return project(scan, named(call.Name, value)), err
}

// progression returns the length of a series, and the formula of its nth value.
func (b *binder) progression(call *ast.TableCall) (length int, nth func(n plan.Expr) (plan.Expr, error), err error) {
	start, stop, step, err := b.seriesBounds(call)
	if err != nil {
		return 0, nil, err
	}
	nth = func(n plan.Expr) (plan.Expr, error) {
		if start == types.IntValue(0) && step == types.IntValue(1) {
			return n, nil
		}
		var f formula
		value := f.call("+", &plan.Const{Value: start}, f.call("*", &plan.Const{Value: step}, n))
		return value, f.err
	}
	var count uint64
	switch inclusive := call.Name == "generate_series"; {
	case start.Null || stop.Null || step.Null:
	case step.Int == 0:
		return 0, nil, fault.New(fault.ErrQuery, "the step of %s cannot be 0", call.Name)
	case step.Type.Kind == types.Months:
		count = uint64(sort.Search(maxMonthSteps, func(n int) bool {
			// A step that fails has left the range of timestamps, and so is past the end.
			value, bindErr := nth(bigint(int64(n)))
			at, err := eval.Constant(value)
			return bindErr != nil || err != nil || steps(at.Int, stop.Int, step.Int, inclusive) == 0
		}))
	default:
		count = steps(start.Int, stop.Int, step.Int, inclusive)
	}
	if count > min(maxRows, math.MaxInt) {
		return 0, nil, fault.New(fault.ErrLimit, "%s would have more than 2^61 rows", call.Name)
	}
	return int(count), nth, nil
}

// seriesBounds evaluates (stop), (start, stop) or (start, stop, step).
func (b *binder) seriesBounds(call *ast.TableCall) (start, stop, step types.Value, err error) {
	args, err := mapAll(call.Args, func(e ast.Expr) (plan.Expr, error) { return b.constant(e, "an argument of "+call.Name) })
	if err != nil {
		return start, stop, step, err
	}
	if len(args) == 1 {
		b.scope.StandIns.Learn(call.Args[0], types.Of(types.Int64))
		args = []plan.Expr{bigint(0), args[0]}
	}
	if len(args) == 2 {
		args = append(args, bigint(1))
	}
	whole := !slices.ContainsFunc(args, func(e plan.Expr) bool { return !e.ResultType().IsInteger() && e.ResultType().Kind != types.Null })
	boundType, stepType := types.Of(types.Int64), types.Of(types.Int64)
	switch {
	case len(args) == 3 && whole:
	case len(args) == 3 && (args[2].ResultType().Kind == types.Duration || args[2].ResultType().Kind == types.Months):
		boundType, stepType = types.Of(types.Timestamp), args[2].ResultType()
	default:
		return start, stop, step, fault.New(fault.ErrQuery, "%s takes one to three whole numbers, or two timestamps and an interval", call.Name)
	}
	start, startErr := valueAs(args[0], boundType)
	stop, stopErr := valueAs(args[1], boundType)
	step, stepErr := valueAs(args[2], stepType)
	return start, stop, step, cmp.Or(startErr, stopErr, stepErr)
}

// steps counts the values from start to stop. It works without signs, where no span overflows.
func steps(start, stop, step int64, inclusive bool) uint64 {
	stride := uint64(step)
	if step < 0 {
		start, stop, stride = stop, start, -stride
	}
	if start > stop || start == stop && !inclusive {
		return 0
	}
	span := uint64(stop) - uint64(start)
	if !inclusive {
		span--
	}
	return min(span/stride, math.MaxUint64-1) + 1
}

func countingScan(name string, count int) *plan.Scan {
	dims := []*grid.Dim{{Name: name, Len: count}}
	index := &grid.Variable{Name: name, Role: grid.Index, Type: types.Of(types.Int64), Dims: dims}
	dims[0].Column = index
	columns := []*grid.Variable{index}
	return &plan.Scan{
		Name:    name,
		Dataset: &grid.Dataset{Source: name, Variables: columns, Tables: []*grid.Table{{Name: name, Dims: dims, Columns: columns}}},
		Dims:    dims,
		Reads:   []plan.Read{{Column: &plan.Column{Name: name, Type: index.Type}, Variable: index}},
	}
}
