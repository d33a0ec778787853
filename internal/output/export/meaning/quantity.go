// Package meaning works out the CF metadata of a result from its plan, for every format alike:
// what each column is, and which of its sources' other variables go with it.
//
// An attribute is kept only if it is known to hold, so whatever is not understood here makes
// a column that says nothing of itself.
package meaning

import (
	"reflect"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Quantity is what is known of a column's values. It does not change.
type Quantity struct {
	// Source is the variable that they are, unchanged. Place is the coordinate that they
	// stand for: the Source, or a longitude that has been moved by whole turns.
	Source, Place *grid.Variable

	attrs   types.Attrs
	methods []method // how the values were reduced, after the cell_methods in attrs
	cell    cell     // that a value is the key of
	from    []origin // all that they are computed from
	over    []extent // what they vary along
	// parts are the variables that the values are, unchanged, in the branches of a union, as in the grids of a set.
	parts []*grid.Variable
}

// origin is a variable that a plan reads.
type origin struct {
	variable *grid.Variable
	dataset  *grid.Dataset
}

// extent is a source's dimension, and whether the query selects just one position on it.
type extent struct {
	dim   *grid.Dim
	fixed bool
}

// method is one entry of cell_methods.
type method struct {
	dims []*grid.Dim
	name string
}

// cell is the interval that a key stands for: a period of time that it begins, or else from low to high around it.
type cell struct {
	period    types.Value
	low, high float64
	grouped   bool // rows have been gathered into it
}

// Result is what is known of a plan's result. It holds nothing that a later change to the plan affects.
type Result struct {
	// Datasets are the gridded ones that it reads.
	Datasets []*grid.Dataset

	quantities map[*plan.Column]*Quantity
}

// Of works out the meaning of a plan's columns.
func Of(root plan.Node) *Result {
	w := newWalker(root)
	r := &Result{quantities: map[*plan.Column]*Quantity{}, Datasets: w.datasets}
	for _, column := range root.Columns() {
		r.quantities[column] = w.of(column)
	}
	return r
}

// Quantity returns what one of the plan's columns is.
func (r *Result) Quantity(column *plan.Column) *Quantity { return r.quantities[column] }

// OfVariable returns the quantity that a variable of a dataset is.
func OfVariable(v *grid.Variable, dataset *grid.Dataset) *Quantity {
	q := &Quantity{Source: v, attrs: v.Attrs, from: []origin{{v, dataset}}}
	if v.Role != grid.Data {
		q.Place = v
	}
	for _, dim := range v.Dims {
		q.over = append(q.over, extent{dim: dim})
	}
	return q
}

// computed returns a quantity of which only its operands are known.
func computed(operands ...*Quantity) *Quantity {
	q := new(Quantity)
	for _, operand := range operands {
		q.from, q.over = union(q.from, operand.from), union(q.over, operand.over)
	}
	return q
}

// keeping returns a quantity that has as much of q's meaning as a level says.
func (q *Quantity) keeping(level plan.Keeps) *Quantity {
	kept := computed(q)
	if kept.attrs = level.Of(q.attrs); level >= plan.KeepsQuantity {
		kept.takeMethods(q)
	}
	return kept
}

func (q *Quantity) takeMethods(from *Quantity) {
	if q.methods = from.methods; from.attrs.Text("cell_methods") != "" {
		q.attrs = q.attrs.With("cell_methods", from.attrs.Text("cell_methods"))
	}
}

// common returns what holds for each of several quantities.
func common(all ...*Quantity) *Quantity {
	first, q := all[0], computed(all...)
	q.Source, q.Place, q.attrs, q.methods, q.cell = first.Source, first.Place, first.attrs, first.methods, first.cell
	if !slices.ContainsFunc(all, func(part *Quantity) bool { return part.Source == nil }) {
		for _, part := range all {
			q.parts = append(q.parts, part.Source)
		}
	}
	for _, other := range all[1:] {
		if other.Source != q.Source {
			q.Source = nil
		}
		if other.Place != q.Place {
			q.Place = nil
		}
		if other.cell != q.cell {
			q.cell = cell{}
		}
		if !alike(first, other, "units", "scale_factor", "add_offset") {
			q.attrs, q.methods = nil, nil
		}
		if !alike(first, other, "cell_methods") || !slices.EqualFunc(first.methods, other.methods, sameMethod) {
			q.attrs, q.methods = q.attrs.Without("cell_methods"), nil
		}
		q.attrs = slices.DeleteFunc(slices.Clone(q.attrs), func(attr types.Attr) bool { return !alike(first, other, attr.Name) })
	}
	return q
}

func sameMethod(a, b method) bool {
	return a.name == b.name && slices.EqualFunc(a.dims, b.dims, func(x, y *grid.Dim) bool { return x.Name == y.Name })
}

// alike reports whether two quantities agree in some attributes.
func alike(a, b *Quantity, names ...string) bool {
	return a == b || !slices.ContainsFunc(names, func(name string) bool { return !reflect.DeepEqual(a.attrs.Get(name), b.attrs.Get(name)) })
}

func union[T comparable](all, more []T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(slices.Clip(all), item)
		}
	}
	return all
}

// Repeats reports whether the quantity is a variable that is only repeated along another dimension of its dataset.
func (q *Quantity) Repeats(along Dim) bool {
	if q.Source == nil || along.Source == nil || slices.Contains(q.Source.Dims, along.Source) {
		return false
	}
	return slices.ContainsFunc(q.from[0].dataset.Variables, func(v *grid.Variable) bool { return v == along.Source.Column })
}
