package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// An exact quantile of very many floats can read them twice and keep few. The first reading counts them
// by bucket, which tells the buckets on either side of the quantile. The second keeps only what is in those.
// Both accumulators have one group.

const (
	// bucketBits of a FLOAT, from the sign down, make its bucket. One is about a five-hundredth of its values wide.
	bucketBits = 18
	// noBucket is that of a NULL, and of a row that is masked.
	noBucket = 1 << bucketBits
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
	counts lists[int64]
	bucketer
}

func newBracket(call *plan.AggCall) Accumulator {
	b := &bracket{Quantile: QuantileOf(call)}
	b.state = state{&b.counts}
	return b
}

func (b *bracket) byBucket() []int64 {
	if len(b.counts.of[0]) == 0 {
		b.counts.room(0, noBucket+1)
		b.counts.of[0] = extend(b.counts.of[0], noBucket+1)
	}
	return b.counts.of[0]
}

func (b *bracket) Update(rows *Rows) { tally(b.byBucket(), b.of(rows)) }

func (b *bracket) Merge(states []*vec.Vector, _ []int32, _ int64) {
	for _, blob := range vec.Values[string](states[0]) {
		counts := b.byBucket()
		for bucket, n := range decodeList[int64](nil, blob) {
			counts[bucket] += n
		}
	}
}

func (b *bracket) Finish(out *vec.Vector, groups []int32) error {
	counts, total := b.byBucket()[:noBucket], int64(0)
	for _, n := range counts {
		total += n
	}
	rank, part := b.Rank(int(max(total, 1)))
	bucketOf := func(rank int64) (bucket int64) {
		for ; bucket < noBucket-1 && rank >= counts[bucket]; bucket++ {
			rank -= counts[bucket]
		}
		return bucket
	}
	out.Fill(types.IntValue(bucketOf(int64(rank))<<32|bucketOf(int64(rank)+int64(math.Ceil(part)))), len(groups))
	return nil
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
	if rows.Len() == 0 {
		return
	}
	both, values := vec.Values[int64](rows.Args[1])[0], b.doubles.of(rows.Args[0])
	first, last := int32(both>>32), int32(both)
	var below, above int64
	for row, bucket := range b.of(rows) {
		below, above = below+int64(simd.Flag(bucket < first)), above+int64(simd.Flag(uint32(bucket-last-1) < uint32(noBucket-last-1)))
		switch {
		case uint32(bucket-first) > uint32(last-first):
		case values[row] == 0:
			b.zeros.of[0]++
		default:
			b.others.add(0, values[row])
		}
	}
	b.below.of[0] += below
	b.above.of[0] += above
}

func (b *bracketed) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, counts := range [][]int64{b.below.of, b.zeros.of, b.above.of} {
		addAt(counts, groups, states[i])
	}
	for _, blob := range vec.Values[string](states[3]) {
		b.others.addBlob(0, blob)
	}
}

func (b *bracketed) Finish(out *vec.Vector, groups []int32) error {
	others, zeros, below := b.others.of[0], int(b.zeros.of[0]), int(b.below.of[0])
	total := below + zeros + len(others) + int(b.above.of[0])
	if out.Fill(types.NullOf(b.result), len(groups)); total == 0 {
		return nil
	}
	rank, part := b.Rank(total)
	low, high := rank-below, rank-below+int(math.Ceil(part))
	if low < 0 || high >= zeros+len(others) {
		return fault.New(fault.ErrIO, "the values of a quantile changed while they were being read")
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
	out.Set(0, b.Between(valueAt(low), valueAt(high), part))
	return nil
}
