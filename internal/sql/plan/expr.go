// Package plan is a query after binding: typed expressions in a tree of operators.
package plan

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Expr is a *Column, a *Const, a *Call, a *Logic or a *Case. Expressions never change.
type Expr interface{ ResultType() types.Type }

// Column is a value that an operator produces. Its pointer is its identity:
// two scans of one table have different columns.
type Column struct {
	Name string
	// Alias is what the query calls the column's table, if it renames it. Plans show it.
	Alias string
	Type  types.Type
	// Attrs are the source's attributes that still hold, such as units.
	Attrs types.Attrs
	// Origin is the variable whose values the column holds unchanged, or nil.
	Origin *grid.Variable
}

// Literal says how a constant was written. Until it meets an operand, a literal's
// type is loose: '2020-01-01' can become a timestamp, and 40.1 a FLOAT.
type Literal uint8

// The kinds of literal.
const (
	NotLiteral Literal = iota
	IntegerLiteral
	DecimalLiteral  // 40.1
	ExponentLiteral // 4e1, or a float parameter: a DOUBLE, except in comparisons
	TextLiteral
	TimeLiteral // TIMESTAMP '…' or DATE '…', which takes the calendar of what it meets
)

// Const is a constant.
type Const struct {
	Value   types.Value
	Literal Literal
	// Zoned marks a time that the clock gave: an instant, although its type does not say so.
	Zoned bool
}

// Kernel computes a function over vectors. It finds out freshly Reset to the
// result's type and length, and fills it. Each argument has that length too,
// or, where the Call's Scalars allows, a single value. A kernel keeps no state,
// since workers share it, and never fails on a NULL.
type Kernel func(out *vec.Vector, args []*vec.Vector) error

// Call applies a function, an operator or a cast. Name, Type, Args and Table decide what it computes.
//
// The planner knows these names: "=", "<>", "<", "<=", ">", ">=" and "is not distinct from",
// whose two arguments have the same layout and compare as they are stored; "not";
// "is null"; "is not null"; "in" and "in_ranges", whose first argument is followed by constants; and "cast".
type Call struct {
	Name   string
	Type   types.Type
	Args   []Expr
	Kernel Kernel
	// Scalars is set if Kernel takes any argument as a single value that stands for all.
	// A numeric one may then be given strips of its result, so it must fill out, and not make it a view.
	Scalars bool
	// Inputs is the number of leading Args that Kernel is given, if it has the rest built in; else 0.
	Inputs int
	// Table is a vector that Kernel has built in, such as the axis of nearest, or nil.
	Table *vec.Vector
	// TextBytes, if set, estimates the length of a result from those of the arguments' texts.
	// Otherwise a text is taken to be as long as its arguments together.
	TextBytes func(args []Expr, bytes []float64) float64
	// Strict is set if the result is NULL whenever any argument is.
	Strict bool
	// Total is set if Kernel fails on no value, so that it may run on rows that a condition would have left out.
	Total bool
	// OneToOne is set if different values of the only argument give different results.
	OneToOne bool
	// Volatile is set if equal arguments can give different results.
	Volatile bool
	// Attrs describe the result, if the function says what it is, as it does for a longitude.
	Attrs types.Attrs
	// Raster is set if Args are a shape, an x and a y, and the call can find its cells without testing each.
	Raster Raster
	// Sense is what it does to the quantity that it is given.
	Sense Sense
}

// Logic is AND or OR over Bool arguments, in three-valued logic.
type Logic struct {
	Or   bool
	Args []Expr
}

// Case is a searched CASE. Its results all have one type, and Else is never nil.
// An arm cannot fail on rows that it is not chosen for.
type Case struct {
	Conds, Results []Expr
	Else           Expr
}

// ResultType implements Expr.
func (c *Column) ResultType() types.Type { return c.Type }

// ResultType implements Expr.
func (c *Const) ResultType() types.Type { return c.Value.Type }

// ResultType implements Expr.
func (c *Call) ResultType() types.Type { return c.Type }

// ResultType implements Expr.
func (*Logic) ResultType() types.Type { return types.Of(types.Bool) }

// ResultType implements Expr.
func (c *Case) ResultType() types.Type { return c.Else.ResultType() }

// And joins conditions. It returns nil for none.
func And(conds ...Expr) Expr {
	switch len(conds) {
	case 0:
		return nil
	case 1:
		return conds[0]
	default:
		return &Logic{Args: conds}
	}
}

// Where returns e where a condition is true. Elsewhere it is NULL, and cannot fail.
func Where(cond, e Expr) Expr {
	return &Case{Conds: []Expr{cond}, Results: []Expr{e}, Else: &Const{Value: types.NullOf(e.ResultType())}}
}

// Conjuncts splits a condition, which may be nil, at its ANDs.
func Conjuncts(cond Expr) []Expr {
	if cond == nil {
		return nil
	}
	if and, ok := cond.(*Logic); !ok || and.Or {
		return []Expr{cond}
	}
	var all []Expr
	seen := map[Expr]bool{} // p AND p is p, however often a shared p is doubled
	var visit func(Expr)
	visit = func(e Expr) {
		if seen[e] {
			return
		}
		seen[e] = true
		if and, ok := e.(*Logic); ok && !and.Or {
			for _, arg := range and.Args {
				visit(arg)
			}
		} else {
			all = append(all, e)
		}
	}
	visit(cond)
	return all
}
