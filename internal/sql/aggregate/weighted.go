package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// weightedMean is weighted_avg, over the rows that have both a value and a weight.
type weightedMean struct {
	state
	sum, weight column[float64]
	scaling     scaling
	terms       []float64
	missing     []uint8
}

func newWeightedMean(*plan.AggCall) Accumulator {
	m := new(weightedMean)
	m.addDoubles(&m.sum, &m.weight)
	return m
}

func (m *weightedMean) Update(rows *Rows) {
	if stretches, ok := m.scaling.fold(rows, 1); ok {
		for _, part := range stretches {
			m.sum.of[part.group] += part.total
			m.weight.of[part.group] += float64(part.factor * float64(part.count))
		}
		return
	}
	values, weights := m.scaling.whole(rows, 0), m.scaling.whole(rows, 1)
	if rows.folds() {
		const strip = 1024 // which stays in the L1 cache
		m.terms = vec.Resize(m.terms, strip)
		for run, group := range rows.Groups {
			for lo, end := run*rows.Run, (run+1)*rows.Run; lo < end; lo += strip {
				hi := min(lo+strip, end)
				m.fold(group, values[lo:hi], weights[lo:hi], cutRows(rows.Mask, lo, hi))
			}
		}
		return
	}
	for row, group := range rows.each(nil) {
		if value, weight := values[row], float64(weights[row]*float64(rows.weight(row))); !math.IsNaN(value) && !math.IsNaN(weight) {
			m.weight.of[group] += weight
			m.sum.of[group] += float64(weight * value)
		}
	}
}

func (m *weightedMean) fold(group int32, values, weights []float64, mask []uint8) {
	terms := m.terms[:len(values)]
	simd.Arithmetic(simd.Multiply, terms, values, weights)
	sum, count := reduce.Sum(terms, mask)
	weight, weighed := reduce.Sum(weights, mask)
	if weighed != count { // some values are missing, and take their weights with them
		m.missing = vec.Resize(m.missing, len(values))
		simd.Compare(simd.Unordered, m.missing, values, values)
		simd.Choose(terms, m.missing, values, weights)
		weight, _ = reduce.Sum(terms, mask)
	}
	m.sum.of[group] += sum
	m.weight.of[group] += weight
}

func (m *weightedMean) Merge(states []*vec.Vector, groups []int32, _ int64) {
	addAt(m.sum.of, groups, states[0])
	addAt(m.weight.of, groups, states[1])
}

func (m *weightedMean) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, group := range groups {
		results[i] = given(m.weight.of[group] != 0, m.sum.of[group]/m.weight.of[group])
	}
	return nil
}
