package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func sums(average bool) starter {
	return func(call *plan.AggCall) Accumulator {
		switch firstType(call).Kind {
		case types.Float32:
			return newFloatSum[float32](average)
		case types.Float64:
			if call.SteadyFactor {
				return &productSum{floatSum: newFloatSum[float64](average)}
			}
			return newFloatSum[float64](average)
		default:
			return newExactSum(average, call.Column.Type)
		}
	}
}

// floatSum is sum and avg of floats.
type floatSum[T reduce.Float] struct {
	state
	sum     column[float64]
	count   runCounts
	average bool
	folder[T]
}

func newFloatSum[T reduce.Float](average bool) *floatSum[T] {
	s := &floatSum[T]{average: average}
	s.addDoubles(&s.sum)
	s.addCounts(&s.count)
	return s
}

func (s *floatSum[T]) Update(rows *Rows) {
	values, sums, counts := vec.Values[T](rows.Args[0]), s.sum.of, s.count.of
	switch {
	case rows.folds() && rows.Run < shortRun:
		sumShortRuns(sums, counts, values, rows)
	case rows.folds():
		for run, group := range rows.Groups {
			sum, count := s.fold(cut(rows, values, run), cut(rows, rows.Mask, run))
			sums[group] += sum
			counts[group] += count
		}
	case rows.pairs():
		for run, group := range rows.Groups {
			reduce.AddEach(sums[group:], counts[group:], cut(rows, values, run), cut(rows, rows.Mask, run))
			s.count.addRuns(group, rows.Run, 1)
		}
	case rows.Weights == nil:
		scatterSums(sums, counts, values, rows.Groups, rows.Mask)
	default:
		for row, group := range rows.each(nil) {
			if value, weight := float64(values[row]), rows.weight(row); !math.IsNaN(value) {
				sums[group] += float64(value * float64(weight))
				counts[group] += weight
			}
		}
	}
}

// folder adds up and counts runs of values.
type folder[T reduce.Float] struct {
	gappy bool // the last run had a NaN, so the next is likely to
}

func (f *folder[T]) fold(values []T, mask []uint8) (sum float64, count int64) {
	if mask == nil && !f.gappy {
		if sum = reduce.SumAll(values); !math.IsNaN(sum) {
			return sum, int64(len(values))
		}
	}
	sum, count = reduce.Sum(values, mask)
	f.gappy = count < int64(len(values))
	return sum, count
}

// shortRun is the length below which the assembly has no whole turn of its loop to do.
const shortRun = 16

func sumShortRuns[T reduce.Float](sums []float64, counts []int64, values []T, rows *Rows) {
	length, mask, done := rows.Run, rows.Mask, 0
	if mask == nil {
		done = sumFullRuns(sums, counts, values, rows.Groups, length)
	}
	for run := done; run < len(rows.Groups); run++ {
		group, sum, count, first := rows.Groups[run], 0.0, int64(0), run*length
		for i, value := range values[first:][:length] {
			if value == value && (mask == nil || mask[first+i] != 0) { // not NaN
				sum, count = sum+float64(value), count+1
			}
		}
		sums[group] += sum
		counts[group] += count
	}
}

// sumFullRuns takes four runs at a time, with no test of each value. It returns the run at which it met a NaN, or had too few left.
func sumFullRuns[T reduce.Float](sums []float64, counts []int64, values []T, groups []int32, length int) (run int) {
	for counts = counts[:len(sums)]; run+4 <= len(groups); run, values = run+4, values[4*length:] {
		a, b, c, d := values[:length], values[length:][:length], values[2*length:][:length], values[3*length:][:length]
		var sumA, sumB, sumC, sumD float64
		for i := range a {
			sumA, sumB, sumC, sumD = sumA+float64(a[i]), sumB+float64(b[i]), sumC+float64(c[i]), sumD+float64(d[i])
		}
		if isNaN(sumA + sumB + sumC + sumD) {
			break
		}
		for i, sum := range [...]float64{sumA, sumB, sumC, sumD} {
			sums[groups[run+i]] += sum
			counts[groups[run+i]] += int64(length)
		}
	}
	return run
}

func scatterSums[T reduce.Float](sums []float64, counts []int64, values []T, groups []int32, mask []uint8) {
	values, counts = values[:len(groups)], counts[:len(sums)]
	for row := range interleaved(len(groups)) {
		if value, group := values[row], groups[row]; value == value && (mask == nil || mask[row] != 0) { // not NaN
			sums[group] += float64(value)
			counts[group]++
		}
	}
}

func (s *floatSum[T]) Merge(states []*vec.Vector, groups []int32, _ int64) {
	addAt(s.sum.of, groups, states[0])
	addAt(s.count.settled(), groups, states[1]) // another goroutine may be settling them
}

func (s *floatSum[T]) Finish(out *vec.Vector, groups []int32) error {
	results, sums, counts := doubleResults(out, groups), s.sum.of, s.count.settled()
	for i, group := range groups {
		switch {
		case counts[group] == 0:
			results[i] = math.NaN()
		case s.average:
			results[i] = sums[group] / float64(counts[group])
		default:
			results[i] = sums[group]
		}
	}
	return nil
}

// product multiplies in float64.
type product struct {
	state
	total  column[float64]
	count  column[int64]
	values doubles
}

func newProduct(*plan.AggCall) Accumulator {
	p := new(product)
	addColumn(&p.state, &p.total, types.Of(types.Float64), 1)
	p.addIntegers(&p.count)
	return p
}

func (p *product) Update(rows *Rows) {
	values := p.values.of(rows.Args[0])
	for row, group := range rows.each(nil) {
		if !math.IsNaN(values[row]) {
			p.total.of[group] *= power(values[row], rows.weight(row))
			p.count.of[group]++
		}
	}
}

// power keeps the sign right where the exponent is too large for a float64 to be odd.
func power(base float64, exponent int64) float64 {
	if exponent == 1 {
		return base
	}
	size := math.Pow(math.Abs(base), float64(exponent))
	if exponent%2 == 1 {
		return math.Copysign(size, base)
	}
	return size
}

func (p *product) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, value := range vec.Values[float64](states[0]) {
		p.total.of[groups[i]] *= value
	}
	addAt(p.count.of, groups, states[1])
}

func (p *product) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, group := range groups {
		results[i] = given(p.count.of[group] > 0, p.total.of[group])
	}
	return nil
}

// given returns a result if it is defined, or else NULL.
func given(defined bool, result float64) float64 {
	if defined {
		return result
	}
	return math.NaN()
}
