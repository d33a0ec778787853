package meaning

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (w *walker) derive(e plan.Expr) *Quantity {
	if column, ok := e.(*plan.Column); ok {
		return w.ofColumn(column)
	}
	all := computed(w.all(plan.Operands(e))...)
	q := w.ofOperation(e)
	if q == nil {
		return all
	}
	q.from, q.over = all.from, all.over
	return q
}

// ofOperation returns a new quantity, or nil if nothing is known of it.
func (w *walker) ofOperation(e plan.Expr) *Quantity {
	if lon, turn, ok := w.asLongitude(e, mostTerms); ok && math.Mod(turn, 360) == 0 {
		q := lon.keeping(plan.KeepsQuantity)
		q.Place = lon.Place
		return q
	}
	if q := w.ofBin(e); q != nil {
		return q
	}
	switch e := e.(type) {
	case *plan.Case:
		return w.ofChoice(plan.KeepsValue, append(slices.Clone(e.Results), e.Else))
	case *plan.Call:
		return w.ofCall(e)
	default:
		return nil
	}
}

func (w *walker) ofCall(call *plan.Call) *Quantity {
	switch sense := call.Sense; {
	case sense.Period.Int > 0:
		q := w.of(call.Args[sense.Time]).keeping(plan.KeepsQuantity)
		q.cell.period = sense.Period
		return q
	case sense.OfAll:
		return w.ofChoice(sense.Keeps, call.Args)
	case sense.Keeps == plan.KeepsUnits:
		return unitsOf(w.of(call.Args[0]), false)
	case sense.Keeps != plan.KeepsNothing:
		return w.of(call.Args[0]).keeping(sense.Keeps)
	case call.Attrs != nil:
		return &Quantity{attrs: call.Attrs}
	case call.Name == "+" || call.Name == "-":
		return w.ofSum(call)
	case call.Name == "/":
		return w.ofWeightedMean(call)
	default:
		return nil
	}
}

// ofChoice returns what is one of some values. A constant among them is taken to be in the units of the rest.
func (w *walker) ofChoice(level plan.Keeps, choices []plan.Expr) *Quantity {
	var quantities []*Quantity
	for _, choice := range choices {
		if constant, ok := w.resolve(choice).(*plan.Const); !ok {
			quantities = append(quantities, w.of(choice))
		} else if !constant.Value.Null {
			level = min(level, plan.KeepsQuantity)
		}
	}
	if len(quantities) == 0 {
		return nil
	}
	return common(quantities...).keeping(level)
}

// ofSum gives units to a sum or a difference of like quantities. A constant may be a change of units, as 273.15 is.
func (w *walker) ofSum(call *plan.Call) *Quantity {
	if call.Type.IsInstant() {
		return nil
	}
	return unitsOf(common(w.all(call.Args)...), call.Name == "-" && len(call.Args) == 2)
}

// unitsOf returns another quantity in the same units. Numbers that are still packed have none, unless their offset cancels.
func unitsOf(q *Quantity, cancels bool) *Quantity {
	if q.attrs.Get("add_offset") != nil && !cancels {
		return nil
	}
	return &Quantity{attrs: plan.KeepsUnits.Of(q.attrs).Without("long_name")}
}

// mostTerms bounds the depth to which an expression is searched for a pattern.
const mostTerms = 8

// asLongitude reports whether an expression is a longitude plus some degrees, give or take whole turns.
func (w *walker) asLongitude(e plan.Expr, depth int) (lon *Quantity, degrees float64, ok bool) {
	if depth == 0 {
		return nil, 0, false
	}
	switch e := w.resolve(e).(type) {
	case *plan.Column:
		return w.of(e), 0, isLongitude(w.of(e).attrs)
	case *plan.Case:
		lon, degrees, ok = w.asLongitude(e.Else, depth/2)
		for _, result := range e.Results {
			other, more, also := w.asLongitude(result, depth/2)
			ok = ok && also && other == lon && math.Mod(more-degrees, 360) == 0
		}
		return lon, degrees, ok
	case *plan.Call:
		if e.Sense.Wraps || e.Name == "cast" && e.Type.IsFloat() {
			return w.asLongitude(e.Args[0], depth-1)
		}
		if inner, by, found := w.withConstant(e, "%"); found && by == 360 {
			return w.asLongitude(inner, depth-1)
		}
		if inner, by, found := w.shifted(e); found {
			lon, degrees, ok = w.asLongitude(inner, depth-1)
			return lon, degrees + by, ok
		}
	}
	return nil, 0, false
}

func isLongitude(attrs types.Attrs) bool {
	east := []string{"degrees_east", "degree_east", "degrees_E", "degree_E", "degreesE", "degreeE"}
	named := slices.Contains([]string{"longitude", "grid_longitude"}, attrs.Text("standard_name"))
	return (named || slices.Contains(east, attrs.Text("units"))) && attrs.Get("scale_factor") == nil && attrs.Get("add_offset") == nil
}

// ofBin knows floor(x / w) * w, which is the edge of a cell, and the same moved to a place within the cell.
func (w *walker) ofBin(e plan.Expr) *Quantity {
	edge, offset, shifted := w.shifted(e)
	if !shifted {
		edge = e
	}
	floored, width := w.scaled(edge, "*")
	floor, ok := floored.(*plan.Call)
	if !ok || !floor.Sense.Floors || width <= 0 || offset < 0 || offset > width {
		return nil
	}
	x, divisor := w.scaled(floor.Args[0], "/")
	if divisor != width || w.of(x).attrs.Get("scale_factor") != nil {
		return nil
	}
	q := w.of(x).keeping(plan.KeepsQuantity)
	q.cell.low, q.cell.high = -offset, width-offset
	return q
}

// scaled takes apart a product or a quotient with a constant, which is 1 for any other expression.
func (w *walker) scaled(e plan.Expr, operator string) (inner plan.Expr, by float64) {
	if inner, by, ok := w.withConstant(e, operator); ok {
		return inner, by
	}
	return w.resolve(e), 1
}

// shifted takes apart the sum or the difference of an expression and a constant.
func (w *walker) shifted(e plan.Expr) (inner plan.Expr, by float64, ok bool) {
	if inner, by, ok = w.withConstant(e, "-"); ok {
		return inner, -by, true
	}
	return w.withConstant(e, "+")
}

// withConstant takes apart an operator with a constant number on its right, or on either side if it commutes.
func (w *walker) withConstant(e plan.Expr, operator string) (inner plan.Expr, number float64, ok bool) {
	call, ok := w.resolve(e).(*plan.Call)
	if !ok || call.Name != operator || len(call.Args) != 2 {
		return nil, 0, false
	}
	inner, other := w.resolve(call.Args[0]), w.resolve(call.Args[1])
	if _, first := inner.(*plan.Const); first && (operator == "+" || operator == "*") {
		inner, other = other, inner
	}
	switch constant, ok := other.(*plan.Const); {
	case !ok || constant.Value.Null || !constant.Value.Type.IsNumeric():
		return nil, 0, false
	case constant.Value.Type.IsFloat():
		return inner, constant.Value.Float, true
	default:
		return inner, float64(constant.Value.Int), true
	}
}
