package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Quantile is how a call's result follows from its values in order.
type Quantile struct {
	result      types.Type
	fraction    float64
	interpolate bool
	unsigned    bool
}

// QuantileOf describes a call of median, quantile_cont or quantile_disc.
func QuantileOf(call *plan.AggCall) Quantile {
	arg := call.Args[0].ResultType()
	return Quantile{call.Column.Type, call.Params[0].Float, call.Name != "quantile_disc" && continuous(arg), arg.Kind == types.Uint64}
}

// Rank returns where the result is among n values: a part of the way from one to the next.
func (q Quantile) Rank(n int) (rank int, part float64) {
	if q.interpolate {
		whole, part := math.Modf(float64(float64(n-1) * q.fraction)) // fused into Modf, the product could leave a negative part
		return int(whole), part
	}
	// The shortfall keeps a product such as 100 * 0.07, which rounds up, at its whole number.
	return max(int(math.Ceil(float64(n)*q.fraction*(1-0x1p-50)))-1, 0), 0
}

// Between returns the result, given the values on either side of it.
func (q Quantile) Between(low, high types.Value, part float64) types.Value {
	switch {
	case !q.interpolate:
		return low
	case !q.result.IsFloat():
		return types.Value{Int: low.Int + int64(uint64(math.Round(float64(uint64(high.Int-low.Int))*part)))}
	}
	return types.FloatValue(Interpolate(q.float(low), q.float(high), part))
}

// Interpolate returns the number that is a part of the way from a to b.
func Interpolate(a, b, part float64) float64 {
	switch {
	case a == b:
		return a
	case math.IsInf(b-a, 0):
		return float64(a*(1-part)) + float64(b*part)
	default:
		return a + float64((b-a)*part)
	}
}

// float returns a number, of which either Int or Float is zero.
func (q Quantile) float(number types.Value) float64 {
	if q.unsigned {
		return float64(uint64(number.Int))
	}
	return float64(number.Int) + number.Float
}

// quantile is the exact median and quantiles. It keeps every value.
type quantile[T vec.Element] struct {
	state
	Quantile
	values *lists[T]
}

func (familyOf[T]) quantile(of Quantile) Accumulator { return newQuantile[T](of) }

func newQuantile[T vec.Element](of Quantile) *quantile[T] {
	values := new(lists[T])
	return &quantile[T]{state{values}, of, values}
}

func (q *quantile[T]) another(of Quantile) Accumulator {
	return follower{&quantile[T]{Quantile: of, values: q.values}}
}

func (q *quantile[T]) Update(rows *Rows) {
	values := vec.Values[T](rows.Args[0])
	if rows.folds() && rows.Mask == nil && rows.Args[0].Nulls == nil && !isText[T]() {
		for run, group := range rows.Groups {
			q.values.addNumbers(group, cut(rows, values, run))
		}
		return
	}
	for row, group := range rows.each(rows.Args[0].Nulls) {
		if !isNaN(values[row]) {
			q.values.add(group, values[row])
		}
	}
}

func (q *quantile[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, blob := range vec.Values[string](states[0]) {
		q.values.addBlob(groups[i], blob)
	}
}

func (q *quantile[T]) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(q.result, len(groups))
	for i, group := range groups {
		q.set(out, i, q.values.of[group])
	}
	return nil
}

// set makes result i the quantile of some values, which it reorders.
func (q *quantile[T]) set(out *vec.Vector, i int, values []T) {
	if len(values) == 0 {
		out.Set(i, types.NullOf(q.result))
		return
	}
	rank, part := q.Rank(len(values))
	low := nth(values, rank)
	switch {
	case !q.interpolate:
		vec.Values[T](out)[i] = low
	case part == 0:
		out.Set(i, q.Between(numberOf(low), numberOf(low), 0))
	default:
		out.Set(i, q.Between(numberOf(low), numberOf(least(values[rank+1:])), part))
	}
}

func numberOf(number any) types.Value {
	switch number := number.(type) {
	case int64:
		return types.Value{Int: number}
	case uint64:
		return types.Value{Int: int64(number)}
	case float32:
		return types.Value{Float: float64(number)}
	case float64:
		return types.Value{Float: number}
	default:
		return types.Value{Null: true}
	}
}

// least is slices.Min at several times the speed, for values that have no NaN.
func least[T vec.Element](values []T) T {
	best := values[0]
	for _, value := range values {
		if value < best {
			best = value
		}
	}
	return best
}

// nth returns the value of a rank, and leaves none that is less after it.
// It is quickselect, which gives way to a sort if its pivots are unlucky.
func nth[T vec.Element](values []T, rank int) T {
	const fewValues = 8
	for tries := 2 * bits.Len(uint(len(values))); len(values) > fewValues && tries > 0; tries-- {
		pivot := pivotFor(values, rank)
		below := moveFirst(values, func(value T) bool { return value < pivot })
		if below == 0 { // without this, equal values would never be split
			if below = moveFirst(values, func(value T) bool { return value <= pivot }); rank < below {
				return pivot
			}
		}
		if rank < below {
			values = values[:below]
		} else {
			values, rank = values[below:], rank-below
		}
	}
	slices.Sort(values)
	return values[rank]
}

// pivotFor returns one of the values. Among many, it aims just past the rank on the side of the middle, so that few are left.
func pivotFor[T vec.Element](values []T, rank int) T {
	const samples, margin = 256, 8
	n := len(values)
	if n < 16*samples {
		a, b, c := values[0], values[n/2], values[n-1]
		return max(min(a, b), min(max(a, b), c))
	}
	var sample [samples]T
	for i := range sample {
		sample[i] = values[int64(i)*int64(n-1)/samples]
	}
	aim := int(int64(rank)*samples/int64(n)) + margin
	if rank > n/2 {
		aim -= 2 * margin
	}
	return nth(sample[:], aim)
}

// moveFirst brings the values that pass a test to the front, and counts them. It has no branch on the test, which is a coin's toss.
func moveFirst[T any](values []T, test func(T) bool) (count int) {
	for i, value := range values {
		values[i], values[count] = values[count], value
		count += int(simd.Flag(test(value)))
	}
	return count
}
