package aggregate

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sketchSize bounds what a group of an approximate aggregate keeps. With no more
// distinct values than this it is exact. Neither depends on the order of the rows.
const sketchSize = 4096

// leastHashes is approx_count_distinct. It keeps the least hashes in order, and counts by how closely they lie.
type leastHashes struct {
	state
	hashes lists[uint64]
}

func newLeastHashes(*plan.AggCall) Accumulator {
	l := new(leastHashes)
	l.state = state{&l.hashes}
	return l
}

func (l *leastHashes) add(group int32, hash uint64) {
	kept := l.hashes.of[group]
	if len(kept) == sketchSize && hash >= kept[sketchSize-1] {
		return
	}
	at, found := slices.BinarySearch(kept, hash)
	if found {
		return
	}
	if len(kept) < sketchSize {
		l.hashes.add(group, 0)
		kept = l.hashes.of[group]
	}
	copy(kept[at+1:], kept[at:])
	kept[at] = hash
}

func (l *leastHashes) Update(rows *Rows) {
	arg := rows.Args[0]
	word := wordsOf(arg)
	for row, group := range rows.each(arg.Nulls) {
		if w, ok := word(row); ok {
			l.add(group, function.Scramble(w))
		}
	}
}

// wordsOf returns a number for each value, which is the same in every process. A float's NULL has none.
func wordsOf(v *vec.Vector) func(row int) (word uint64, ok bool) {
	switch v.Type.Layout() {
	case types.AsInt64:
		values := vec.Values[uint64](v)
		return func(row int) (uint64, bool) { return values[row], true }
	case types.AsByte:
		return func(row int) (uint64, bool) { return uint64(v.Bytes()[row]), true }
	case types.AsString:
		values := vec.Values[string](v)
		return func(row int) (word uint64, ok bool) {
			for _, c := range []byte(values[row]) {
				word = function.Scramble(word + uint64(c))
			}
			return word, true
		}
	case types.AsFloat32:
		values := vec.Values[float32](v)
		return func(row int) (uint64, bool) { return uint64(math.Float32bits(values[row] + 0)), !isNaN(values[row]) }
	default:
		values := vec.Values[float64](v)
		return func(row int) (uint64, bool) { return math.Float64bits(values[row] + 0), !isNaN(values[row]) }
	}
}

func (l *leastHashes) Merge(states []*vec.Vector, groups []int32, _ int64) {
	var hashes []uint64
	for i, blob := range vec.Values[string](states[0]) {
		hashes = decodeList(hashes[:0], blob)
		for _, hash := range hashes {
			l.add(groups[i], hash)
		}
	}
}

func (l *leastHashes) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(types.Of(types.Int64), len(groups))
	for i, group := range groups {
		kept := l.hashes.of[group]
		count := int64(len(kept))
		if count == sketchSize {
			count = max(count, int64((sketchSize-1)*0x1p64/float64(kept[sketchSize-1])))
		}
		vec.Values[int64](out)[i] = count
	}
	return nil
}

// histogram is approx_quantile. Values share a bin if they agree but for some last bits, as few as leave sketchSize bins.
type histogram struct {
	state
	// bins holds for each group the number of bits dropped, and then a bin for each three numbers, in order.
	bins     lists[float64]
	result   types.Type
	fraction float64
	doubles  doubles
}

// bin is the values that share their first bits.
type bin struct{ least, greatest, count float64 }

const binWidth = 3

func newHistogram(call *plan.AggCall) Accumulator {
	h := &histogram{result: call.Column.Type, fraction: call.Params[0].Float}
	h.state = state{&h.bins}
	return h
}

func binsIn(list []float64) (dropped uint, bins []bin) {
	if len(list) <= binWidth {
		return 0, nil
	}
	return uint(list[0]), unsafe.Slice((*bin)(unsafe.Pointer(&list[1])), len(list)/binWidth)
}

// firstBits returns a number that is in the order of x, without some last bits.
func firstBits(x float64, dropped uint) int64 { return simd.Ordinal(x) >> dropped }

func (b *bin) absorb(other bin) {
	b.least, b.greatest, b.count = min(b.least, other.least), max(b.greatest, other.greatest), b.count+other.count
}

func (h *histogram) add(group int32, added bin) {
	if len(h.bins.of[group]) == 0 {
		h.bins.add(group, 0)
	}
	dropped, bins := binsIn(h.bins.of[group])
	key, at := firstBits(added.least, dropped), 0
	for n := len(bins); n > 0; {
		half := (n + 1) / 2
		at += half * int(simd.Flag(firstBits(bins[at+half-1].least, dropped) < key))
		n -= half
	}
	if at < len(bins) && firstBits(bins[at].least, dropped) == key {
		bins[at].absorb(added)
		return
	}
	for range binWidth {
		h.bins.add(group, 0)
	}
	_, bins = binsIn(h.bins.of[group])
	copy(bins[at+1:], bins[at:])
	bins[at] = added
	for len(h.bins.of[group]) > 1+binWidth*sketchSize {
		dropped++
		h.coarsen(group, dropped)
	}
}

// coarsen drops more bits, from a group that has bins.
func (h *histogram) coarsen(group int32, dropped uint) {
	list := h.bins.of[group]
	_, bins := binsIn(list)
	last := 0
	for _, b := range bins[1:] {
		if firstBits(b.least, dropped) == firstBits(bins[last].least, dropped) {
			bins[last].absorb(b)
		} else {
			last++
			bins[last] = b
		}
	}
	list[0], h.bins.of[group] = float64(dropped), list[:1+binWidth*(last+1)]
}

func (h *histogram) Update(rows *Rows) {
	values := h.doubles.of(rows.Args[0])
	for row, group := range rows.each(nil) {
		if x := values[row]; !isNaN(x) {
			h.add(group, bin{x, x, float64(rows.weight(row))})
		}
	}
}

func (h *histogram) Merge(states []*vec.Vector, groups []int32, _ int64) {
	var list []float64
	for i, blob := range vec.Values[string](states[0]) {
		if len(h.bins.of[groups[i]]) == 0 {
			h.bins.addBlob(groups[i], blob)
			continue
		}
		list = decodeList(list[:0], blob)
		dropped, bins := binsIn(list)
		if own, _ := binsIn(h.bins.of[groups[i]]); dropped > own {
			h.coarsen(groups[i], dropped)
		}
		for _, b := range bins {
			h.add(groups[i], b)
		}
	}
}

func (h *histogram) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(h.result, len(groups))
	for i, group := range groups {
		if _, bins := binsIn(h.bins.of[group]); bins == nil {
			out.Set(i, types.NullOf(h.result))
		} else {
			out.Set(i, h.valueOf(quantileIn(bins, h.fraction)))
		}
	}
	return nil
}

// quantileIn interpolates between ranks, as quantile_cont does.
func quantileIn(bins []bin, fraction float64) float64 {
	var count float64
	for _, b := range bins {
		count += b.count
	}
	rank, part := math.Modf(float64((count - 1) * fraction))
	return partWay(rankIn(bins, rank), rankIn(bins, min(rank+1, count-1)), part)
}

// rankIn takes a bin's values to be evenly spaced.
func rankIn(bins []bin, rank float64) float64 {
	for len(bins) > 1 && rank >= bins[0].count {
		rank, bins = rank-bins[0].count, bins[1:]
	}
	return partWay(bins[0].least, bins[0].greatest, rank/max(bins[0].count-1, 1))
}

func partWay(from, to, part float64) float64 {
	if from == to || part == 0 {
		return from
	}
	return float64(from*(1-part)) + float64(to*part)
}

func (h *histogram) valueOf(x float64) types.Value {
	switch {
	case h.result.IsFloat():
		return types.FloatValue(x)
	case h.result.Kind == types.Uint64:
		return types.Value{Int: int64(uint64(min(math.Round(x), math.Nextafter(0x1p64, 0))))}
	case h.result.Kind == types.Date:
		return types.Value{Int: int64(math.Round(x/float64(calendar.Day))) * calendar.Day}
	default:
		return types.Value{Int: int64(min(math.Round(x), math.Nextafter(0x1p63, 0)))}
	}
}
