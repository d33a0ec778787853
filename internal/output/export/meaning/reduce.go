package meaning

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (w *walker) ofAggregate(call reduction) *Quantity {
	operands := computed(w.all(call.Args)...)
	if len(call.Args) == 0 {
		return operands
	}
	f, of := aggregate.Of(call.AggCall), w.of(call.Args[0])
	q := w.reduced(of, keptBy(call.AggCall, of), f.Method, call.in)
	q.from = operands.from
	return q
}

// keptBy adds to what a function says of itself that a sum has its terms' units, unless each has an offset.
func keptBy(call *plan.AggCall, of *Quantity) plan.Keeps {
	f := aggregate.Of(call)
	if f.Reduction == aggregate.Sum && of.attrs.Get("add_offset") == nil {
		return plan.KeepsUnits
	}
	return f.Keeps
}

// reduced returns what an aggregate makes of a quantity, by a method that CF has a name for, or "".
func (w *walker) reduced(of *Quantity, level plan.Keeps, name string, a *plan.Aggregate) *Quantity {
	q := &Quantity{attrs: level.Of(of.attrs)}
	keyed, whole, matched := w.keyedDims(a)
	var dims []*grid.Dim
	certain := true
	for _, e := range of.over {
		if keyed[e.dim.Name] {
			q.over = append(q.over, e)
		}
		switch {
		case e.fixed || whole[e.dim.Name]:
		case matched[e.dim.Name] || e.dim.Column == nil: // the rows of a group may all be at one position
			certain = false
		case !slices.ContainsFunc(dims, func(dim *grid.Dim) bool { return dim.Name == e.dim.Name }):
			dims = append(dims, e.dim)
		}
	}
	if scale := of.attrs.Numbers("scale_factor"); len(scale) > 0 && scale[0] < 0 { // its greatest number is its least value
		name = ""
	}
	if certain && (name != "" || len(dims) == 0 && level >= plan.KeepsQuantity) {
		q.takeMethods(of)
	}
	if name != "" && len(dims) > 0 {
		q.methods = append(slices.Clip(q.methods), method{dims, name})
	}
	return q
}

// keyedDims returns, by name, the dimensions that an aggregate's keys depend on, those of which
// each position has a group of its own, and those that a join below it matches with other rows.
func (w *walker) keyedDims(a *plan.Aggregate) (keyed, whole, matched map[string]bool) {
	keyed, whole, matched = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, column := range a.Columns() {
		if _, isReduced := w.calls[column]; isReduced {
			continue
		}
		q := w.of(column)
		for _, e := range q.over {
			keyed[e.dim.Name] = true
			whole[e.dim.Name] = whole[e.dim.Name] || q.Place != nil && len(q.over) == 1
		}
	}
	for n := range plan.Walk(a.Input) {
		join, ok := n.(*plan.Join)
		for i := 0; ok && i < len(join.Keys); i++ {
			sides := []*Quantity{w.of(join.Keys[i].Left), w.of(join.Keys[i].Right)}
			over := computed(sides...).over
			sameAxis := len(over) > 0 && sides[0].Place != nil && sides[1].Place != nil &&
				!slices.ContainsFunc(over, func(e extent) bool { return e.dim.Name != over[0].dim.Name })
			for _, e := range over {
				matched[e.dim.Name] = matched[e.dim.Name] || !sameAxis
			}
		}
	}
	return keyed, whole, matched
}

// ofWeightedMean knows SUM(x * w) / SUM(w).
func (w *walker) ofWeightedMean(quotient *plan.Call) *Quantity {
	var sums [2]reduction
	for i := range sums {
		column, _ := w.uncast(quotient.Args[i]).(*plan.Column)
		if sums[i] = w.calls[column]; sums[i].AggCall == nil || aggregate.Of(sums[i].AggCall).Reduction != aggregate.Sum || sums[i].Distinct {
			return nil
		}
	}
	product, ok := w.uncast(sums[0].Args[0]).(*plan.Call)
	if !ok || product.Name != "*" || sums[0].in != sums[1].in {
		return nil
	}
	weight := w.uncast(sums[1].Args[0])
	// The weights of missing cells may have been left out, as in CASE WHEN x IS NOT NULL THEN w END.
	if choice, ok := weight.(*plan.Case); ok && len(choice.Results) == 1 && isNullOrZero(choice.Else) {
		weight = w.uncast(choice.Results[0])
	}
	for i, factor := range product.Args {
		if plan.Equal(w.uncast(factor), weight) {
			return w.reduced(w.of(product.Args[1-i]), plan.KeepsQuantity, "mean", sums[0].in)
		}
	}
	return nil
}

func isNullOrZero(e plan.Expr) bool {
	constant, ok := e.(*plan.Const)
	return ok && constant.Value.Int == 0 && constant.Value.Float == 0
}

func (w *walker) uncast(e plan.Expr) plan.Expr {
	e = w.resolve(e)
	if call, ok := e.(*plan.Call); ok && call.Name == "cast" && call.Type.IsFloat() {
		return w.uncast(call.Args[0])
	}
	return e
}

// ofWindow leaves out the methods of an aggregate, whose frames are not the result's cells.
func (w *walker) ofWindow(call *plan.WindowCall) *Quantity {
	operands := computed(w.all(call.Args)...)
	switch {
	case len(call.Args) == 0 || call.Name == "ntile":
		return operands
	case call.Aggregate:
		of := w.of(call.Args[0])
		operands.attrs = keptBy(&call.AggCall, of).Of(of.attrs)
		return operands
	}
	values := []plan.Expr{call.Args[0]}
	if call.Name == "lag" || call.Name == "lead" {
		values = append(values, call.Args[2])
	}
	if q := w.ofChoice(plan.KeepsValue, values); q != nil {
		return q
	}
	return operands
}
