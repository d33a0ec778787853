package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Node is an operator. Rules rewrite nodes in place, so only a Shared appears twice in a plan.
type Node interface {
	// Columns returns the output, in the order of its batches' vectors.
	Columns() []*Column
	// Inputs returns where the node keeps its inputs.
	Inputs() []*Node
	// Expressions returns where the node keeps its expressions.
	Expressions() []*Expr
}

// Named is an expression and the column that holds its result.
type Named struct {
	Column *Column
	Expr   Expr
}

// Unary is embedded by nodes that have one input and, by default, its columns.
type Unary struct{ Input Node }

// Columns implements Node.
func (u *Unary) Columns() []*Column { return u.Input.Columns() }

// Inputs implements Node.
func (u *Unary) Inputs() []*Node { return []*Node{&u.Input} }

// Expressions implements Node.
func (*Unary) Expressions() []*Expr { return nil }

// Filter keeps the rows where Cond is true.
type Filter struct {
	Unary
	Cond Expr
	// KeepsTiles is set if a window above needs every tile in its shape, however few of its cells are rows.
	KeepsTiles bool
}

// Expressions implements Node.
func (f *Filter) Expressions() []*Expr { return []*Expr{&f.Cond} }

// Project computes columns. An input column passes through by being its own Expr.
type Project struct {
	Unary
	Items []Named
}

// Columns implements Node.
func (p *Project) Columns() []*Column { return namedColumns(p.Items) }

// Expressions implements Node.
func (p *Project) Expressions() []*Expr { return namedExprs(p.Items) }

// SortKey is one key of an ordering.
type SortKey struct {
	Expr             Expr
	Desc, NullsFirst bool
}

// NoLimit is the Count or Keep that bounds nothing.
const NoLimit = -1

// Sort orders rows. Ties stay in the order of the input.
type Sort struct {
	Unary
	Keys []SortKey
	// Keep is the number of first rows that matter, or NoLimit.
	Keep int64
}

// Expressions implements Node.
func (s *Sort) Expressions() []*Expr { return keyExprs(s.Keys) }

// Limit skips some rows, then passes at most Count, which may be NoLimit.
type Limit struct {
	Unary
	Skip, Count int64
}

// OneRow is a scalar subquery: its input's only row, or a row of NULLs if it has
// none. A second row is an error.
type OneRow struct{ Unary }

// Values is rows of constant expressions.
type Values struct {
	Out  []*Column
	Rows [][]Expr
}

// Columns implements Node.
func (v *Values) Columns() []*Column { return v.Out }

// Inputs implements Node.
func (*Values) Inputs() []*Node { return nil }

// Expressions implements Node.
func (v *Values) Expressions() []*Expr {
	var all []*Expr
	for _, row := range v.Rows {
		all = append(all, pointers(row)...)
	}
	return all
}

// Union is UNION ALL. Each branch has Out's types, by position.
type Union struct {
	Out      []*Column
	Branches []Node
}

// Columns implements Node.
func (u *Union) Columns() []*Column { return u.Out }

// Inputs implements Node.
func (u *Union) Inputs() []*Node { return pointers(u.Branches) }

// Expressions implements Node.
func (*Union) Expressions() []*Expr { return nil }

// Shared is a subplan that runs once, however many Reuse nodes read it. Sums of
// floats differ in their last bit from run to run, so a CTE that is compared
// with itself must not be computed twice.
type Shared struct {
	Name string
	Plan Node
	// Rows is the planner's estimate, once it has made one.
	Rows *float64
}

// Reuse reads a Shared, under columns of its own, by position.
type Reuse struct {
	Shared *Shared
	Out    []*Column
}

// Columns implements Node.
func (r *Reuse) Columns() []*Column { return r.Out }

// Inputs implements Node. The shared plan is optimized as a plan of its own.
func (*Reuse) Inputs() []*Node { return nil }

// Expressions implements Node.
func (*Reuse) Expressions() []*Expr { return nil }

// TypesOf returns the columns' types.
func TypesOf(columns []*Column) []types.Type {
	all := make([]types.Type, len(columns))
	for i, column := range columns {
		all[i] = column.Type
	}
	return all
}

// FieldsOf describes the columns as those of a result.
func FieldsOf(columns []*Column) []types.Field {
	all := make([]types.Field, len(columns))
	for i, column := range columns {
		all[i] = types.Field{Name: column.Name, Type: column.Type, Attrs: column.Attrs}
	}
	return all
}

func pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

func present(exprs ...*Expr) []*Expr {
	return slices.DeleteFunc(exprs, func(e *Expr) bool { return *e == nil })
}

func namedColumns(items []Named) []*Column {
	columns := make([]*Column, len(items))
	for i, item := range items {
		columns[i] = item.Column
	}
	return columns
}

func namedExprs(items []Named) []*Expr {
	exprs := make([]*Expr, len(items))
	for i := range items {
		exprs[i] = &items[i].Expr
	}
	return exprs
}

func keyExprs(keys []SortKey) []*Expr {
	exprs := make([]*Expr, len(keys))
	for i := range keys {
		exprs[i] = &keys[i].Expr
	}
	return exprs
}
