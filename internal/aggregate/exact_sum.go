package aggregate

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/simd"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// exactSum is sum, avg and count_if of integers, times and Bools. It adds in
// 128 bits, so that only the total can overflow, whatever the order of the rows.
type exactSum struct {
	state
	low, high column[int64]
	count     runCounts
	average   bool
	result    types.Type
	presence  presence
	flags     []uint8
}

func newExactSum(average bool, result types.Type) *exactSum {
	s := &exactSum{average: average, result: result}
	s.addIntegers(&s.low, &s.high)
	s.addCounts(&s.count)
	return s
}

func (s *exactSum) add(group int32, value int128, count int64) {
	total := s.total(group).plus(value)
	s.low.of[group], s.high.of[group] = int64(total.low), total.high
	s.count.of[group] += count
}

func (s *exactSum) total(group int32) int128 {
	return int128{s.high.of[group], uint64(s.low.of[group])}
}

func (s *exactSum) Update(rows *Rows) {
	switch arg, present := rows.Args[0], s.presence.of(rows); {
	case arg.Type.Kind == types.Bool && (rows.folds() || rows.pairs()):
		s.countTrue(rows, present)
	case arg.Type.Kind == types.Bool:
		addExactly[uint8](s, rows, present)
	case arg.Type.Kind == types.Uint64:
		addExactly[uint64](s, rows, present)
	default:
		addExactly[int64](s, rows, present)
	}
}

func (s *exactSum) countTrue(rows *Rows, present []uint8) {
	flags := rows.Args[0].Bytes()
	if present != nil {
		s.flags = extend(s.flags, len(flags))[:len(flags)]
		vec.And(s.flags, flags, present)
		flags = s.flags
	}
	for run, group := range rows.Groups {
		if rows.Consecutive {
			simd.AddFlags(s.low.of[group:][:rows.Run], cut(rows, flags, run)) // no count reaches 2^64
			s.count.addPresent(group, cut(rows, present, run), rows.Run)
		} else {
			s.add(group, int128{low: uint64(vec.CountTrue(cut(rows, flags, run)))}, countPresent(cut(rows, present, run), rows.Run))
		}
	}
}

type integer interface{ int64 | uint64 | uint8 }

func addExactly[T integer](s *exactSum, rows *Rows, present []uint8) {
	values := vec.Values[T](rows.Args[0])
	switch {
	case rows.folds():
		for run, group := range rows.Groups {
			s.add(group, sumRun(cut(rows, values, run), cut(rows, present, run)), countPresent(cut(rows, present, run), rows.Run))
		}
	case rows.pairs():
		for run, group := range rows.Groups {
			addEach(s.low.of[group:], s.high.of[group:], cut(rows, values, run), cut(rows, present, run))
			s.count.addPresent(group, cut(rows, present, run), rows.Run)
		}
	case rows.Weights == nil:
		for row := range interleaved(len(rows.Groups)) {
			if present == nil || present[row] != 0 {
				s.add(rows.Groups[row], toInt128(values[row]), 1)
			}
		}
	default:
		for row, group := range rows.among(present) {
			s.add(group, toInt128(values[row]).times(rows.Weights[row]), rows.Weights[row])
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

// addEach touches a high word only when it changes, which for most data is never.
func addEach[T integer](low, high []int64, values []T, present []uint8) {
	low = low[:len(values)]
	for i, value := range values {
		if present != nil {
			value *= T(present[i])
		}
		sum := int128{low: uint64(low[i])}.plus(toInt128(value))
		if low[i] = int64(sum.low); sum.high != 0 {
			high[i] += sum.high
		}
	}
}

func (s *exactSum) Merge(states []*vec.Vector, groups []int32, _ int64) {
	s.count.settled() // another goroutine may be settling them
	low, high, count := vec.Values[uint64](states[0]), vec.Values[int64](states[1]), vec.Values[int64](states[2])
	for i, group := range groups {
		s.add(group, int128{high[i], low[i]}, count[i])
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

// int128 is a signed integer in two's complement.
type int128 struct {
	high int64
	low  uint64
}

func toInt128[T integer](value T) int128 {
	if signed := ^T(0) < 0; signed {
		return int128{int64(value) >> 63, uint64(value)}
	}
	return int128{0, uint64(value)}
}

func (a int128) plus(b int128) int128 {
	low, carry := bits.Add64(a.low, b.low, 0)
	high, _ := bits.Add64(uint64(a.high), uint64(b.high), carry)
	return int128{int64(high), low}
}

// times multiplies by a count.
func (a int128) times(n int64) int128 {
	high, low := bits.Mul64(a.low, uint64(n))
	return int128{int64(high) + a.high*n, low}
}

func (a int128) signAndSize() (int64, int128) {
	if a.high >= 0 {
		return 1, a
	}
	return -1, int128{^a.high, ^a.low}.plus(int128{low: 1})
}

func (a int128) float() float64 {
	sign, size := a.signAndSize()
	return float64(sign) * (float64(size.high)*0x1p64 + float64(size.low))
}

// over returns the mean of n int64s that add up to a, with halves rounded towards zero.
func (a int128) over(n int64) int64 {
	sign, size := a.signAndSize()
	quotient, remainder := bits.Div64(uint64(size.high), size.low, uint64(n))
	if 2*remainder > uint64(n) {
		quotient++
	}
	return sign * int64(quotient)
}
