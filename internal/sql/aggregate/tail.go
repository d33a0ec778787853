package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Tail returns how many values from its nearer end settle a quantile of at most so many.
func (q Quantile) Tail(mostRows int) int {
	const spare = 3 // the next value, and the rounding of a rank
	rank, _ := q.Rank(mostRows)
	if q.isLow() {
		return rank + spare
	}
	return mostRows - rank + spare
}

func (q Quantile) isLow() bool { return q.fraction < 0.5 }

// tail is an exact quantile of floats whose groups have a known bound, so that only their largest values matter.
// A low quantile negates its values.
//
// A group's list has every value above its floor, and at least length of its values reach that floor.
type tail[T simd.Float] struct {
	state
	Quantile
	length int
	sign   T

	counts column[int64]
	floors column[T]
	values lists[T]
	masked []T
}

func newTail(call *plan.AggCall) Accumulator {
	if firstType(call).Kind == types.Float32 {
		return newTailOf[float32](call)
	}
	return newTailOf[float64](call)
}

func newTailOf[T simd.Float](call *plan.AggCall) *tail[T] {
	t := &tail[T]{Quantile: QuantileOf(call), sign: 1}
	if t.length = t.Tail(call.MostRows); t.isLow() {
		t.sign = -1
	}
	t.addIntegers(&t.counts)
	addColumn(&t.state, &t.floors, firstType(call), T(math.Inf(-1)))
	t.state = append(t.state, &t.values)
	return t
}

// Reset keeps the lists, which the next block's groups will fill as far.
func (t *tail[T]) Reset() {
	t.counts.reset()
	t.floors.reset()
	for group, list := range t.values.of {
		t.values.of[group] = list[:0]
	}
}

func (t *tail[T]) Update(rows *Rows) {
	values := vec.Values[T](rows.Args[0])
	if rows.Mask != nil {
		t.masked = vec.Resize(t.masked, len(values))
		simd.Choose(t.masked, rows.Mask, values, []T{T(math.NaN())})
		values = t.masked
	}
	for run, end := 0, 0; run < len(rows.Groups); run = end {
		const cachedLayers = 32 // so few stay in the cache from one lane to the next
		for end < min(len(rows.Groups), run+cachedLayers) && rows.Groups[end] == rows.Groups[run] {
			end++
		}
		layers := cutRuns(rows, values, run, end)
		if !rows.Consecutive {
			t.add(rows.Groups[run], layers, 1)
			continue
		}
		for lane := range rows.Run {
			t.add(rows.Groups[run]+int32(lane), layers[lane:], rows.Run)
		}
	}
}

// add takes the values that lie a stride apart.
func (t *tail[T]) add(group int32, values []T, stride int) {
	for len(values) > 0 {
		t.makeRoom(group)
		list := t.values.of[group]
		n := min((len(values)+stride-1)/stride, TailRoom(t.length)-len(list))
		kept, missing := sift(list[len(list):][:n], values, stride, t.sign, t.floors.of[group])
		t.values.of[group] = list[:len(list)+kept]
		t.counts.of[group] += int64(n - missing)
		values = values[min(n*stride, len(values)):]
	}
}

// sift looks at as many values as dst can hold, and copies those above a floor.
//
//go:noinline
func sift[T simd.Float](dst, values []T, stride int, sign, floor T) (kept, missing int) {
	for at, end := 0, len(dst)*stride; at < end; at += stride {
		x := values[at] * sign
		dst[kept] = x
		if kept += int(simd.Flag(x > floor)); isNaN(x) {
			missing++
		}
	}
	return kept, missing
}

// makeRoom gives a list its memory, and raises the floor of one that is nearly full.
func (t *tail[T]) makeRoom(group int32) {
	most := TailRoom(t.length)
	t.values.room(group, most-len(t.values.of[group]))
	for len(t.values.of[group]) >= most-t.length/16 {
		t.raiseFloor(group)
	}
}

// TailRoom returns how many values a group holds for a tail of some length.
func TailRoom(length int) int { return length + length/2 }

// raiseFloor shortens a list that is longer than its tail. A guess from a sample most often does, in one pass.
func (t *tail[T]) raiseFloor(group int32) {
	list, floor := t.values.of[group], &t.floors.of[group]
	excess := len(list) - t.length
	if guess := sampled(list, excess*3/4); guess > *floor {
		if above := moveAbove(list, guess); above >= t.length {
			t.values.of[group], *floor = list[:above], guess
			return
		}
	}
	*floor = max(*floor, nth(list, excess))
	t.values.of[group] = list[:moveAbove(list, *floor)]
}

func moveAbove[T simd.Float](values []T, floor T) int {
	return moveFirst(values, func(x T) bool { return x > floor })
}

// sampled returns one of the values, of about a rank.
func sampled[T simd.Float](values []T, rank int) T {
	var sample [128]T
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	return nth(sample[:], rank*len(sample)/len(values))
}

func (t *tail[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	addAt(t.counts.of, groups, states[0])
	for i, group := range groups {
		t.floors.of[group] = max(t.floors.of[group], vec.Values[T](states[1])[i])
		t.values.addBlob(group, vec.Values[string](states[2])[i])
		t.makeRoom(group)
	}
}

func (t *tail[T]) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(t.result, len(groups))
	for i, group := range groups {
		count := int(t.counts.of[group])
		if count == 0 {
			out.Set(i, types.NullOf(t.result))
			continue
		}
		if t.Tail(count) > t.length+1 {
			return fault.New(fault.ErrInternal, "internal error: a group of a quantile has more rows than were planned")
		}
		rank, part := t.Rank(count)
		out.Set(i, t.Between(t.valueAt(group, rank), t.valueAt(group, rank+int(math.Ceil(part))), part))
	}
	return nil
}

func (t *tail[T]) valueAt(group int32, rank int) types.Value {
	list, value, fromEnd := t.values.of[group], t.floors.of[group], rank
	if !t.isLow() {
		fromEnd = int(t.counts.of[group]) - 1 - rank
	}
	if fromEnd < len(list) {
		value = max(value, nth(list, len(list)-1-fromEnd))
	}
	return types.FloatValue(float64(value * t.sign))
}
