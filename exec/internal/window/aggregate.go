package window

import (
	"math"
	"strings"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// method is how a call is computed.
type method uint8

const (
	byLoop  method = iota // a loop of its own
	byTally               // counts of the values in a moving frame
	byTree                // the accumulators that grouping uses
)

func (s *sink) methodFor(call *plan.WindowCall) method {
	if !call.Aggregate {
		return byLoop
	}
	if s.env.Off.Has(shortcut.FrameLoops) && !aggregate.Grows(&call.AggCall) {
		return byTree
	}
	switch aggregate.Of(&call.AggCall).Reduction {
	case aggregate.Commonest:
		return byTally
	case aggregate.Ranked:
		if s.node.CoversPartition(call.Frame) {
			return byTree
		}
		return byTally
	case aggregate.Least, aggregate.Greatest:
		return byLoop
	case aggregate.Count, aggregate.Joined:
		if !call.Distinct {
			return byLoop
		}
	case aggregate.Sum, aggregate.Mean:
		if arg := call.Args[0].ResultType(); !call.Distinct && arg.IsNumeric() && arg.Kind != types.Uint64 {
			return byLoop
		}
	}
	return byTree
}

// aggregate computes an aggregate over each row's frame.
func (s *span) aggregate(call *plan.WindowCall) error {
	method := s.methodFor(call)
	if method == byTree {
		return s.aggregateByTree(call)
	}
	s.take(call.Filter, s.args...)
	if method == byTally {
		return s.aggregateByTally(call)
	}
	switch reduction := aggregate.Of(&call.AggCall).Reduction; reduction {
	case aggregate.Count:
		results, before := vec.Values[int64](&s.result), s.countTaken()
		for row := range results {
			results[row] = int64(before[s.hi[row]] - before[s.lo[row]])
		}
	case aggregate.Sum, aggregate.Mean:
		if s.args[0].Type.IsFloat() {
			s.sumFloats(reduction == aggregate.Mean)
		} else if !s.sumIntegers(reduction == aggregate.Mean) {
			return s.aggregateByTree(call)
		}
	case aggregate.Joined:
		return s.concatenate(call.Params[0].Text)
	default:
		s.extremes(reduction == aggregate.Greatest)
	}
	return nil
}

// sumFloats never subtracts, which would let a large value that has left the frame
// spoil the sum. A frame is split at a pivot: the sums from each row up to the
// pivot are made once, and the rest is added as the frame's end moves on.
func (s *span) sumFloats(average bool) {
	s.totals, s.suffix = vec.Resize(s.totals, s.n), vec.Resize(s.suffix, s.n+1)
	if arg := s.args[0]; arg.Type.Kind == types.Float32 {
		addends(s.totals, vec.Values[float32](arg), s.taken)
	} else {
		addends(s.totals, vec.Values[float64](arg), s.taken)
	}
	values, suffix, before := s.totals, s.suffix, s.countTaken()
	results, los, his := vec.Values[float64](&s.result), s.lo, s.hi
	first, pivot, end, rest := int32(0), int32(none), int32(0), 0.0
	for row := 0; row < len(results) && !s.cancelledAt(row); row++ {
		lo, hi := los[row], his[row]
		if lo > pivot || lo < first || hi < end {
			first, pivot, end, rest, suffix[hi] = lo, hi, hi, 0, 0
			for i, total := hi-1, 0.0; i >= lo; i-- {
				total += values[i]
				suffix[i] = total
			}
		}
		for ; end < hi; end++ {
			rest += values[end]
		}
		switch total, count := suffix[lo]+rest, before[hi]-before[lo]; {
		case count == 0:
			results[row] = math.NaN()
		case average:
			results[row] = total / float64(count)
		default:
			results[row] = total
		}
	}
}

func addends[T float32 | float64](dst []float64, values []T, taken []uint8) {
	for row, value := range values {
		if dst[row] = float64(value); taken[row] == 0 {
			dst[row] = 0
		}
	}
}

// sumIntegers takes differences of running totals. It fails if one might overflow.
func (s *span) sumIntegers(average bool) bool {
	s.exact = zeros(s.exact, s.n+1)
	totals, most := s.exact, math.MaxInt64/int64(s.n)
	for row, value := range vec.Values[int64](s.args[0]) {
		if value *= int64(s.taken[row]); value > most || value < -most {
			return false
		}
		totals[row+1] = totals[row] + value
	}
	sums, means, before := vec.Values[int64](&s.result), vec.Values[float64](&s.result), s.countTaken()
	for row, lo := range s.lo {
		switch total, count := totals[s.hi[row]]-totals[lo], before[s.hi[row]]-before[lo]; {
		case average:
			means[row] = float64(total) / float64(count) // 0/0 is NULL
		case count == 0:
			s.result.MakeNulls()[row] = 1
		default:
			sums[row] = total
		}
	}
	return true
}

// extremes keeps a queue of the rows in the frame that no later one beats.
func (s *span) extremes(greatest bool) {
	s.picks, s.listed = vec.Resize(s.picks, s.n), vec.Resize(s.listed, s.n)
	compare := sortkey.Between(plan.SortKey{Desc: greatest}, s.args[0], s.args[0])
	queue, head, tail, end := s.listed, 0, 0, int32(0)
	for row := 0; row < s.n && !s.cancelledAt(row); row++ {
		lo := s.lo[row]
		if lo >= end || s.stepsBack(row) {
			head, tail, end = 0, 0, lo
		}
		for ; end < s.hi[row] && !s.cancelledAt(int(end)); end++ {
			if s.taken[end] == 0 {
				continue
			}
			for tail > head && compare(int(end), int(queue[tail-1])) < 0 {
				tail--
			}
			queue[tail] = end
			tail++
		}
		for head < tail && queue[head] < lo {
			head++
		}
		if s.picks[row] = none; head < tail {
			s.picks[row] = queue[head]
		}
	}
	s.gather(&s.result, s.args[0], s.picks)
}

// concatenate joins all the span's text once. Each result is a part of that.
func (s *span) concatenate(separator string) error {
	pieces, before := vec.Values[string](s.args[0]), s.countTaken()
	s.exact = zeros(s.exact, s.n+1)
	offsets := s.exact
	for row, piece := range pieces {
		offsets[row+1] = offsets[row] + int64(s.taken[row])*int64(len(separator)+len(piece))
	}
	if err := s.memory.Reserve(offsets[s.n], who); err != nil {
		return err
	}
	var joined strings.Builder
	joined.Grow(int(offsets[s.n]))
	for row, piece := range pieces {
		if s.taken[row] != 0 {
			joined.WriteString(separator)
			joined.WriteString(piece)
		}
	}
	results := vec.Values[string](&s.result)
	for row, lo := range s.lo {
		if hi := s.hi[row]; before[hi] == before[lo] {
			s.result.Set(row, types.NullOf(s.result.Type))
		} else {
			results[row] = joined.String()[offsets[lo]:offsets[hi]][len(separator):]
		}
	}
	return nil
}
