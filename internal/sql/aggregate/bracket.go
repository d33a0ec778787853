package aggregate

import (
	"iter"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// An exact quantile of very many floats can read them twice and keep few. The first reading counts them
// by bucket, which tells the buckets on either side of the quantile. The second keeps only what is in those.
// Both are for few groups, whose rows come in long runs.

const (
	// bucketBits of a FLOAT, from the sign down, make its bucket. One is about a five-hundredth of its values wide.
	bucketBits = 18
	// noBucket is that of a NULL, and of a row that is masked.
	noBucket = 1 << bucketBits
	// A page has the buckets of one sign and exponent. The last has noBucket.
	pageBuckets = 1 << 9
	pageCount   = noBucket/pageBuckets + 1
	// BracketBytes is about what either reading holds for a group.
	BracketBytes = 1 << 20
)

// bucketer gives floats buckets that are in their order.
type bucketer struct {
	narrowed []float32
	buckets  []int32
}

func (b *bucketer) of(rows *Rows) []int32 {
	values := vec.Values[float32](rows.Args[0])
	if rows.Args[0].Type.Kind == types.Float64 {
		b.narrowed = vec.Resize(b.narrowed, rows.Len())
		simd.Narrow(b.narrowed, vec.Values[float64](rows.Args[0]))
		values = b.narrowed
	}
	b.buckets = vec.Resize(b.buckets, len(values))
	buckets := b.buckets[:len(values)]
	for i, x := range values {
		word := int32(math.Float32bits(x + 0)) // -0 becomes 0
		if buckets[i] = (word^word>>31&math.MaxInt32)>>(32-bucketBits) + noBucket/2; isNaN(x) {
			buckets[i] = noBucket
		}
	}
	if rows.Mask != nil {
		simd.Choose(buckets, rows.Mask, buckets, []int32{noBucket})
	}
	return buckets
}

// bracket is the first reading. Its result has the first bucket in its high half, and the last in its low.
type bracket struct {
	state
	Quantile
	// A field's values have few exponents, so a group has counts only for the pages of buckets that it has met.
	// ends holds, by page, where its counts end, or 0.
	ends   lists[int64]
	counts lists[int64]
	bucketer
}

func newBracket(call *plan.AggCall) Accumulator {
	b := &bracket{Quantile: QuantileOf(call)}
	b.state = state{&b.ends, &b.counts}
	return b
}

func (b *bracket) endsOf(group int32) *[pageCount]int64 {
	if len(b.ends.of[group]) == 0 {
		b.ends.room(group, pageCount)
		b.ends.of[group] = extend(b.ends.of[group], pageCount)
	}
	return (*[pageCount]int64)(b.ends.of[group])
}

// addPage returns where the counts of a new page end.
func (b *bracket) addPage(group int32) int64 {
	end := len(b.counts.of[group]) + pageBuckets
	b.counts.room(group, pageBuckets)
	b.counts.of[group] = extend(b.counts.of[group], end)
	return int64(end)
}

func (b *bracket) Update(rows *Rows) {
	buckets := b.of(rows)
	for group, run := range rows.stretches() {
		ends, places := b.endsOf(group), buckets[run.Lo:run.Hi]
		for i, bucket := range places {
			page := uint32(bucket) / pageBuckets
			if ends[page] == 0 {
				ends[page] = b.addPage(group)
			}
			places[i] = int32(ends[page]) - pageBuckets + bucket&(pageBuckets-1)
		}
		tally(b.counts.of[group], places)
	}
}

// eachBucket yields the count of every bucket in some pages, in order.
func eachBucket(ends, counts []int64) iter.Seq2[int32, int64] {
	return func(yield func(int32, int64) bool) {
		for page, end := range ends[:min(len(ends), noBucket/pageBuckets)] {
			for i, n := range counts[max(0, end-pageBuckets):end] {
				if !yield(int32(page*pageBuckets+i), n) {
					return
				}
			}
		}
	}
}

func (b *bracket) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, group := range groups {
		ends := b.endsOf(group)
		for bucket, n := range eachBucket(decodeList[int64](nil, vec.Values[string](states[0])[i]), decodeList[int64](nil, vec.Values[string](states[1])[i])) {
			page := bucket / pageBuckets
			if ends[page] == 0 {
				ends[page] = b.addPage(group)
			}
			b.counts.of[group][ends[page]-pageBuckets+int64(bucket%pageBuckets)] += n
		}
	}
}

func (b *bracket) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(types.Of(types.Int64), len(groups))
	for i, group := range groups {
		vec.Values[int64](out)[i] = b.around(eachBucket(b.ends.of[group], b.counts.of[group]))
	}
	return nil
}

func (b *bracket) around(counts iter.Seq2[int32, int64]) int64 {
	total := int64(0)
	for _, n := range counts {
		total += n
	}
	rank, part := b.Rank(int(max(total, 1)))
	bucketOf := func(rank int64) int64 {
		for bucket, n := range counts {
			if rank -= n; rank < 0 {
				return int64(bucket)
			}
		}
		return 0 // of no values
	}
	return bucketOf(int64(rank))<<32 | bucketOf(int64(rank)+int64(math.Ceil(part)))
}

// bracketed is the second reading, whose last argument is the result of the first.
type bracketed struct {
	state
	Quantile
	// Zeros are only counted, since most of a field such as rain is one.
	below, zeros, above column[int64]
	others              lists[float64]
	bucketer
	doubles doubles
}

func newBracketed(call *plan.AggCall) Accumulator {
	b := &bracketed{Quantile: QuantileOf(call)}
	b.addIntegers(&b.below, &b.zeros, &b.above)
	b.state = append(b.state, &b.others)
	return b
}

func (b *bracketed) Update(rows *Rows) {
	buckets, values := b.of(rows), b.doubles.of(rows.Args[0])
	for group, run := range rows.stretches() {
		// Only a row that counts is sure to have its group's bracket.
		if row := slices.IndexFunc(buckets[run.Lo:run.Hi], func(bucket int32) bool { return bucket != noBucket }); row >= 0 {
			b.add(group, vec.Values[int64](rows.Args[1])[run.Lo+row], buckets[run.Lo:run.Hi], values[run.Lo:run.Hi])
		}
	}
}

func (b *bracketed) add(group int32, both int64, buckets []int32, values []float64) {
	first, last := int32(both>>32), int32(both)
	var below, above int64
	for row, bucket := range buckets {
		below, above = below+int64(simd.Flag(bucket < first)), above+int64(simd.Flag(uint32(bucket-last-1) < uint32(noBucket-last-1)))
		switch {
		case uint32(bucket-first) > uint32(last-first):
		case values[row] == 0:
			b.zeros.of[group]++
		default:
			b.others.add(group, values[row])
		}
	}
	b.below.of[group] += below
	b.above.of[group] += above
}

func (b *bracketed) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, counts := range [][]int64{b.below.of, b.zeros.of, b.above.of} {
		addAt(counts, groups, states[i])
	}
	for i, group := range groups {
		b.others.addBlob(group, vec.Values[string](states[3])[i])
	}
}

func (b *bracketed) Finish(out *vec.Vector, groups []int32) error {
	out.Fill(types.NullOf(b.result), len(groups))
	for i, group := range groups {
		value, err := b.quantileOf(group)
		if err != nil {
			return err
		}
		out.Set(i, value)
	}
	return nil
}

func (b *bracketed) quantileOf(group int32) (types.Value, error) {
	others, zeros, below := b.others.of[group], int(b.zeros.of[group]), int(b.below.of[group])
	total := below + zeros + len(others) + int(b.above.of[group])
	if total == 0 {
		return types.NullOf(b.result), nil
	}
	rank, part := b.Rank(total)
	low, high := rank-below, rank-below+int(math.Ceil(part))
	if low < 0 || high >= zeros+len(others) {
		return types.Value{}, fault.New(fault.ErrIO, "the values of a quantile changed while they were being read")
	}
	negative := moveFirst(others, func(x float64) bool { return x < 0 })
	valueAt := func(rank int) types.Value {
		switch {
		case rank < negative:
			return types.FloatValue(nth(others[:negative], rank))
		case rank < negative+zeros:
			return types.FloatValue(0)
		default:
			return types.FloatValue(nth(others[negative:], rank-negative-zeros))
		}
	}
	return b.Between(valueAt(low), valueAt(high), part), nil
}
