package aggregate

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
)

// exactSum is sum, avg and count_if of integers, times and Bools. It adds in
// 128 bits, so that only the total can overflow, whatever the order of the rows.
type exactSum struct {
	state
	low, high column[int64] // both signed, so that high changes only when low overflows
	count     runCounts
	average   bool
	result    types.Type
	presence  presence
	flags     []uint8
	taken     []int64
	doubles   doubles
}

func newExactSum(average bool, result types.Type) *exactSum {
	s := &exactSum{average: average, result: result}
	s.addIntegers(&s.low, &s.high)
	s.addCounts(&s.count)
	return s
}

func (s *exactSum) add(group int32, value int128, count int64) {
	total := s.total(group).plus(value)
	s.low.of[group], s.high.of[group] = int64(total.low), total.high-int64(total.low)>>63
	s.count.of[group] += count
}

func (s *exactSum) total(group int32) int128 { return fromWords(s.high.of[group], s.low.of[group]) }

func fromWords(high, low int64) int128 { return int128{high + low>>63, uint64(low)} }

func (s *exactSum) Update(rows *Rows) {
	switch arg, present := rows.Args[0], s.presence.of(rows); {
	case arg.Type.Kind == types.Bool && (rows.folds() || rows.pairs()):
		s.countTrue(rows, present)
	case arg.Type.Kind == types.Bool:
		addExactly[uint8](s, rows, present)
	case arg.Type.Kind == types.Uint64:
		addExactly[uint64](s, rows, present)
	case rows.folds() || rows.pairs():
		s.addRuns(rows, present)
	default:
		addExactly[int64](s, rows, present)
	}
}

func (s *exactSum) countTrue(rows *Rows, present []uint8) {
	flags := rows.Args[0].Bytes()
	if present != nil {
		s.flags = vec.Resize(s.flags, len(flags))
		vec.And(s.flags, flags, present)
		flags = s.flags
	}
	for run, group := range rows.Groups {
		if rows.Consecutive {
			simd.AddFlags(s.low.of[group:][:rows.Run], cut(rows, flags, run)) // no count reaches 2^63
			s.count.addPresent(group, cut(rows, present, run), rows.Run)
		} else {
			s.add(group, int128{low: uint64(vec.CountTrue(cut(rows, flags, run)))}, countPresent(cut(rows, present, run), rows.Run))
		}
	}
}

func (s *exactSum) addRuns(rows *Rows, present []uint8) {
	all := vec.Values[int64](rows.Args[0])
	for run, group := range rows.Groups {
		values, flags := cut(rows, all, run), cut(rows, present, run)
		if rows.Consecutive {
			s.addEach(group, values, flags)
		} else if small := s.doubles.ofSmall(values); small != nil {
			sum, count := reduce.Sum(small, flags)
			s.add(group, toInt128(int64(sum)), count)
		} else {
			s.add(group, sumRun(values, flags), countPresent(flags, rows.Run))
		}
	}
}

func (s *exactSum) addEach(first int32, values []int64, present []uint8) {
	if present != nil {
		s.taken = vec.Resize(s.taken, len(values))
		simd.Choose(s.taken, present, values, []int64{0})
		values = s.taken
	}
	if low := s.low.of[first:][:len(values)]; simd.Integers(simd.Sum, low, low, values) {
		for i, value := range values {
			if before := low[i] - value; (low[i] > before) != (value > 0) {
				s.high.of[int(first)+i] += value>>63 | 1
			}
		}
	}
	s.count.addPresent(first, present, len(values))
}

type integer interface{ int64 | uint64 | uint8 }

func addExactly[T integer](s *exactSum, rows *Rows, present []uint8) {
	values := vec.Values[T](rows.Args[0])
	switch {
	case rows.folds():
		for run, group := range rows.Groups {
			s.add(group, sumRun(cut(rows, values, run), cut(rows, present, run)), countPresent(cut(rows, present, run), rows.Run))
		}
	case rows.Run == 1 && rows.Weights == nil:
		for row := range interleaved(len(rows.Groups)) {
			if present == nil || present[row] != 0 {
				s.add(rows.Groups[row], toInt128(values[row]), 1)
			}
		}
	default:
		for row, group := range rows.among(present) {
			s.add(group, toInt128(values[row]).times(rows.weight(row)), rows.weight(row))
		}
	}
}

func sumRun[T integer](values []T, present []uint8) (total int128) {
	for i, value := range values {
		if present != nil {
			value *= T(present[i])
		}
		total = total.plus(toInt128(value))
	}
	return total
}

func (s *exactSum) Merge(states []*vec.Vector, groups []int32, _ int64) {
	s.count.settled() // another goroutine may be settling them
	low, high, count := vec.Values[int64](states[0]), vec.Values[int64](states[1]), vec.Values[int64](states[2])
	for i, group := range groups {
		s.add(group, fromWords(high[i], low[i]), count[i])
	}
}

func (s *exactSum) Finish(out *vec.Vector, groups []int32) error {
	s.count.settled()
	if s.result.IsFloat() {
		results := doubleResults(out, groups)
		for i, group := range groups {
			results[i] = s.total(group).float() / float64(s.count.of[group]) // 0/0 is NULL
		}
		return nil
	}
	out.Reset(s.result, len(groups))
	results := vec.Values[int64](out)
	for i, group := range groups {
		switch total, count := s.total(group), s.count.of[group]; {
		case s.average && count > 0:
			results[i] = total.over(count)
		case total == toInt128(int64(total.low)):
			results[i] = int64(total.low)
		default:
			return fault.New(fault.ErrValue, "the sum overflows %s; cast its argument to DOUBLE", s.result)
		}
	}
	nullWhereZero(out, groups, s.count.of)
	return nil
}
