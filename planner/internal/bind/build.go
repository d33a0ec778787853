package bind

import (
	"cmp"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// formula builds an expression from several calls, and keeps the first error.
type formula struct{ err error }

// keep returns e, or a NULL in its place after an error.
func (f *formula) keep(e plan.Expr, err error) plan.Expr {
	if f.err = cmp.Or(f.err, err); f.err != nil {
		return null(types.Of(types.Null))
	}
	return e
}

func (f *formula) call(name string, args ...plan.Expr) plan.Expr {
	return f.keep(function.Call(name, args...))
}

// pairwise compares two rows, column by column.
func (f *formula) pairwise(operator string, left, right []plan.Expr) []plan.Expr {
	conds := make([]plan.Expr, len(left))
	for i := range left {
		conds[i] = f.call(operator, left[i], right[i])
	}
	return conds
}

func null(t types.Type) *plan.Const { return &plan.Const{Value: types.NullOf(t)} }
func boolean(b bool) *plan.Const    { return &plan.Const{Value: types.BoolValue(b)} }
func bigint(i int64) *plan.Const    { return &plan.Const{Value: types.IntValue(i)} }

func or(conds ...plan.Expr) plan.Expr {
	if len(conds) == 1 {
		return conds[0]
	}
	return &plan.Logic{Or: true, Args: conds}
}

// choose is CASE with one arm, or just its result if cond is nil.
func choose(cond, result, otherwise plan.Expr) plan.Expr {
	if cond == nil {
		return result
	}
	return &plan.Case{Conds: []plan.Expr{cond}, Results: []plan.Expr{result}, Else: otherwise}
}

// named gives e a new column, which keeps what is still true of its source.
func named(name string, e plan.Expr) plan.Named {
	column := &plan.Column{Name: name, Type: e.ResultType()}
	switch e := e.(type) {
	case *plan.Column:
		column.Attrs, column.Origin = e.Attrs, e.Origin
	case *plan.Call:
		if column.Attrs = e.Attrs; e.Sense.Period.Int > 0 {
			column.Attrs = lastingAttrs(e.Args[e.Sense.Time], plan.KeepsQuantity)
		}
	}
	if column.Attrs == nil {
		column.Attrs = function.ZoneAttrs(e)
	}
	return plan.Named{Column: column, Expr: e}
}

// lastingAttrs returns the attributes of a column that hold for a function of it.
func lastingAttrs(e plan.Expr, keeps plan.Keeps) types.Attrs {
	if function.Zoned(e) && keeps >= plan.KeepsQuantity {
		return function.ZoneAttrs(e)
	}
	if column, ok := e.(*plan.Column); ok {
		return keeps.Of(column.Attrs)
	}
	return nil
}

// copies gives each column a new one like it.
func copies(columns []*plan.Column) []plan.Named {
	items := make([]plan.Named, len(columns))
	for i, column := range columns {
		items[i] = named(column.Name, column)
	}
	return items
}

func project(input plan.Node, items ...plan.Named) *plan.Project {
	return &plan.Project{Unary: plan.Unary{Input: input}, Items: items}
}

// only passes some of the input's columns through.
func only(input plan.Node, columns []*plan.Column) *plan.Project {
	items := make([]plan.Named, len(columns))
	for i, column := range columns {
		items[i] = plan.Named{Column: column, Expr: column}
	}
	return project(input, items...)
}

func filter(input plan.Node, conds ...plan.Expr) plan.Node {
	if len(conds) == 0 {
		return input
	}
	return &plan.Filter{Unary: plan.Unary{Input: input}, Cond: plan.And(conds...)}
}

// distinct returns each combination of the columns' values once, under new columns.
func distinct(input plan.Node, columns []*plan.Column) plan.Node {
	if len(columns) == 0 {
		return only(firstRow(input), nil)
	}
	return &plan.Aggregate{Unary: plan.Unary{Input: input}, Keys: copies(columns)}
}

func firstRow(input plan.Node) plan.Node {
	return &plan.Limit{Unary: plan.Unary{Input: input}, Count: 1}
}

// emptyRow is the input of a SELECT without FROM.
func emptyRow() plan.Node { return &plan.Values{Rows: [][]plan.Expr{{}}} }

// numbered adds to each row its number in its partition, from 1.
func numbered(input plan.Node, partition []plan.Expr, order []plan.SortKey) (plan.Node, *plan.Column) {
	number := &plan.Column{Name: "row_number", Type: types.Of(types.Int64)}
	call := &plan.WindowCall{AggCall: plan.AggCall{Column: number, Name: "row_number"}, Frame: defaultFrame(order)}
	return &plan.Window{Unary: plan.Unary{Input: input}, PartitionBy: partition, OrderBy: order, Calls: []*plan.WindowCall{call}}, number
}

// reuse returns a new reader of a shared plan.
func reuse(shared *plan.Shared) *plan.Reuse {
	return &plan.Reuse{Shared: shared, Out: project(nil, copies(shared.Plan.Columns())...).Columns()}
}

// replacing maps columns to their replacements, by position.
func replacing(columns, with []*plan.Column) map[*plan.Column]plan.Expr {
	replacements := make(map[*plan.Column]plan.Expr, len(columns))
	for i, column := range columns {
		replacements[column] = with[i]
	}
	return replacements
}

func substituteAll(exprs []plan.Expr, with map[*plan.Column]plan.Expr) []plan.Expr {
	return plan.Operands(plan.Substitute(&plan.Logic{Args: exprs}, with))
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// mapAll applies f to each item, until it fails.
func mapAll[T, U any](items []T, f func(T) (U, error)) ([]U, error) {
	var results []U
	for _, item := range items {
		result, err := f(item)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
