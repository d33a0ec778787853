package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// quantile is the exact median and quantiles. It keeps every value.
type quantile[T vec.Element] struct {
	state
	values      lists[T]
	result      types.Type
	fraction    float64
	interpolate bool
}

func (familyOf[T]) quantile(result types.Type, fraction float64, interpolate bool) Accumulator {
	q := &quantile[T]{result: result, fraction: fraction, interpolate: interpolate}
	q.state = state{&q.values}
	return q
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
		switch values := q.values.of[group]; {
		case len(values) == 0:
			out.Set(i, types.NullOf(q.result))
		case q.interpolate:
			out.Set(i, q.between(values))
		default:
			// The shortfall keeps a product such as 100 * 0.07, which rounds up, at its whole number.
			rank := int(math.Ceil(float64(len(values)) * q.fraction * (1 - 0x1p-50)))
			vec.Values[T](out)[i] = nth(values, max(rank-1, 0))
		}
	}
	return nil
}

// between interpolates between the two values that are nearest in rank.
func (q *quantile[T]) between(values []T) types.Value {
	rank, part := math.Modf(float64(len(values)-1) * q.fraction)
	low := nth(values, int(rank))
	high := low
	if part > 0 {
		high = slices.Min(values[int(rank)+1:])
	}
	if first, ok := any(low).(int64); ok && !q.result.IsFloat() {
		last, _ := any(high).(int64)
		return types.Value{Int: first + int64(uint64(math.Round(float64(uint64(last-first))*part)))}
	}
	a, b := toFloat(low), toFloat(high)
	if math.IsInf(b-a, 0) {
		return types.FloatValue(a*(1-part) + b*part)
	}
	if a == b {
		return types.FloatValue(a)
	}
	return types.FloatValue(a + (b-a)*part)
}

func toFloat(number any) float64 {
	switch number := number.(type) {
	case int64:
		return float64(number)
	case uint64:
		return float64(number)
	case float32:
		return float64(number)
	case float64:
		return number
	default:
		return math.NaN()
	}
}

// nth returns the value of a rank, and leaves none that is less after it.
// It is Hoare's selection, which gives way to a sort if its pivots are unlucky.
func nth[T vec.Element](values []T, rank int) T {
	const fewValues = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > fewValues && tries > 0; tries-- {
		a, b, c := values[0], values[len(values)/2], values[len(values)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		left, right := 0, len(values)-1
		for left <= right {
			for values[left] < pivot {
				left++
			}
			for values[right] > pivot {
				right--
			}
			if left <= right {
				values[left], values[right] = values[right], values[left]
				left, right = left+1, right-1
			}
		}
		switch {
		case rank <= right:
			values = values[:right+1]
		case rank >= left:
			values, rank = values[left:], rank-left
		default:
			return values[rank]
		}
	}
	slices.Sort(values)
	return values[rank]
}
