package meaning

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// walker follows columns to where a plan makes them.
type walker struct {
	// A column is the same as an expression, or is made by an operator.
	exprs    map[*plan.Column]plan.Expr
	makers   map[*plan.Column]func() *Quantity
	calls    map[*plan.Column]reduction
	known    map[plan.Expr]*Quantity
	datasets []*grid.Dataset
}

// reduction is an aggregate's call.
type reduction struct {
	*plan.AggCall
	in *plan.Aggregate
}

func newWalker(root plan.Node) *walker {
	w := &walker{
		exprs: map[*plan.Column]plan.Expr{}, makers: map[*plan.Column]func() *Quantity{},
		calls: map[*plan.Column]reduction{}, known: map[plan.Expr]*Quantity{},
	}
	plans := []plan.Node{root}
	for _, shared := range plan.SharedIn(root) {
		plans = append(plans, shared.Plan)
	}
	for _, top := range plans {
		for n := range plan.Walk(top) {
			w.define(n)
		}
	}
	return w
}

// define notes the columns that a node makes.
func (w *walker) define(n plan.Node) {
	switch n := n.(type) {
	case *plan.Scan:
		w.defineReads(n)
	case *plan.Project:
		for _, item := range n.Items {
			if item.Expr != plan.Expr(item.Column) {
				w.exprs[item.Column] = item.Expr
			}
		}
	case *plan.Aggregate:
		w.defineGroups(n)
	case *plan.Window:
		for _, call := range n.Calls {
			w.makers[call.Column] = func() *Quantity { return w.ofWindow(call) }
		}
	case *plan.Reuse:
		for i, column := range n.Shared.Plan.Columns() {
			w.exprs[n.Out[i]] = column
		}
	case *plan.Union:
		for i, column := range n.Out {
			w.makers[column] = func() *Quantity {
				branches := make([]*Quantity, len(n.Branches))
				for b, branch := range n.Branches {
					branches[b] = w.of(branch.Columns()[i])
				}
				return common(branches...)
			}
		}
	}
}

func (w *walker) defineReads(scan *plan.Scan) {
	if !slices.ContainsFunc(scan.Dims, func(dim *grid.Dim) bool { return dim.Column == nil }) {
		w.datasets = union(w.datasets, []*grid.Dataset{scan.Dataset})
	}
	for _, read := range slices.Concat(scan.Reads, scan.Unread) {
		if read.Variable == nil {
			continue
		}
		w.makers[read.Column] = func() *Quantity {
			q := OfVariable(read.Variable, scan.Dataset)
			hull, _ := scan.Selection.Hull(scan.Bounds())
			for i, e := range q.over {
				q.over[i].fixed = hull != nil && hull[slices.Index(scan.Dims, e.dim)].Len() == 1
			}
			return q
		}
	}
}

func (w *walker) defineGroups(a *plan.Aggregate) {
	defineKey := func(column *plan.Column, e plan.Expr) {
		w.makers[column] = func() *Quantity {
			q := *w.of(e)
			q.cell.grouped = true
			return &q
		}
	}
	for _, call := range a.Calls {
		if call.OfKey {
			defineKey(call.Column, call.Args[0])
		} else {
			w.calls[call.Column] = reduction{call, a}
		}
	}
	for k, key := range a.Keys {
		e := key.Expr
		for _, dense := range a.Dense { // whose keys' own columns may have left the plan
			if i := slices.Index(dense.Keys, k); i >= 0 {
				e = dense.Exprs[i]
			}
		}
		if e != plan.Expr(key.Column) {
			defineKey(key.Column, e)
		}
	}
}

// of returns the quantity that an expression is.
func (w *walker) of(e plan.Expr) *Quantity {
	if w.known[e] == nil {
		w.known[e] = w.derive(e)
	}
	return w.known[e]
}

func (w *walker) all(exprs []plan.Expr) []*Quantity {
	quantities := make([]*Quantity, len(exprs))
	for i, e := range exprs {
		quantities[i] = w.of(e)
	}
	return quantities
}

// resolve looks through the columns that only name an expression.
func (w *walker) resolve(e plan.Expr) plan.Expr {
	for column, ok := e.(*plan.Column); ok && w.exprs[column] != nil; column, ok = e.(*plan.Column) {
		e = w.exprs[column]
	}
	return e
}

func (w *walker) ofColumn(column *plan.Column) *Quantity {
	if call, ok := w.calls[column]; ok {
		return w.ofAggregate(call)
	}
	switch {
	case w.exprs[column] != nil:
		return w.of(w.exprs[column])
	case w.makers[column] != nil:
		return w.makers[column]()
	default: // of an operator that says for itself what it gives
		return &Quantity{attrs: plan.KeepsValue.Of(column.Attrs)}
	}
}
