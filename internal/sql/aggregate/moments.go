package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// moments is the variances and standard deviations. It keeps squared distances
// from the mean, which lose no digits to a large mean as plain squares do.
type moments struct {
	state
	count, mean, squares column[float64]
	sample, root         bool
	values               doubles
}

func spreads(sample, root bool) starter {
	return func(*plan.AggCall) Accumulator {
		m := &moments{sample: sample, root: root}
		m.addDoubles(&m.count, &m.mean, &m.squares)
		return m
	}
}

// add joins a set of values to a group, by the formula of Chan, Golub and LeVeque.
func (m *moments) add(group int32, count, mean, squares float64) {
	if count == 0 {
		return
	}
	held, gap := m.count.of[group], mean-m.mean.of[group]
	shift := gap * (count / (held + count))
	m.count.of[group] += count
	m.mean.of[group] += shift
	m.squares.of[group] += squares + held*gap*shift
}

func (m *moments) Update(rows *Rows) {
	if arg := rows.Args[0]; arg.Type.Kind == types.Float32 {
		updateMoments(m, rows, vec.Values[float32](arg))
	} else {
		updateMoments(m, rows, m.values.of(arg))
	}
}

func updateMoments[T reduce.Float](m *moments, rows *Rows, values []T) {
	switch {
	case rows.folds():
		for run, group := range rows.Groups {
			count, mean, squares := reduce.Moments(cut(rows, values, run), cut(rows, rows.Mask, run))
			m.add(group, count, mean, squares)
		}
	case rows.pairs():
		for run, group := range rows.Groups {
			reduce.MomentsEach(m.count.of[group:], m.mean.of[group:], m.squares.of[group:], cut(rows, values, run), cut(rows, rows.Mask, run))
		}
	case rows.Weights == nil:
		for row := range interleaved(len(rows.Groups)) {
			if !isNaN(values[row]) && (rows.Mask == nil || rows.Mask[row] != 0) {
				m.add(rows.Groups[row], 1, float64(values[row]), 0)
			}
		}
	default:
		for row, group := range rows.each(nil) {
			if !isNaN(values[row]) {
				m.add(group, float64(rows.weight(row)), float64(values[row]), 0)
			}
		}
	}
}

func (m *moments) Merge(states []*vec.Vector, groups []int32, _ int64) {
	count, mean, squares := vec.Values[float64](states[0]), vec.Values[float64](states[1]), vec.Values[float64](states[2])
	for i, group := range groups {
		m.add(group, count[i], mean[i], squares[i])
	}
}

func (m *moments) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, group := range groups {
		freedom := m.count.of[group]
		if m.sample {
			freedom--
		}
		if results[i] = given(freedom > 0, m.squares.of[group]/freedom); m.root {
			results[i] = math.Sqrt(results[i])
		}
	}
	return nil
}
