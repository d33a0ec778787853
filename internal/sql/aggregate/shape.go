package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// powerSums is skewness and kurtosis. It sums the powers, from 0 to 4, of the distances
// from a group's first value, which lose far fewer digits than those of the values.
type powerSums struct {
	state
	centre  column[float64]
	sums    [5]column[float64]
	formula func(shape) float64
	doubles doubles
}

// shape is the sums of the powers of some values' distances from a centre.
type shape [5]float64

func fromShape(formula func(shape) float64) starter {
	return func(*plan.AggCall) Accumulator {
		p := &powerSums{formula: formula}
		p.addDoubles(&p.sums[0], &p.sums[1], &p.sums[2], &p.sums[3], &p.sums[4], &p.centre)
		return p
	}
}

// moved returns the sums after d is added to every distance. The conversions forbid fused operations.
func (s shape) moved(d float64) shape {
	return shape{
		s[0],
		s[1] + float64(d*s[0]),
		s[2] + float64(d*(2*s[1]+float64(d*s[0]))),
		s[3] + float64(d*(float64(3*s[2])+float64(d*(float64(3*s[1])+float64(d*s[0]))))),
		s[4] + float64(d*(4*s[3]+float64(d*(float64(6*s[2])+float64(d*(4*s[1]+float64(d*s[0]))))))),
	}
}

// distance returns how far a value is from a group's centre, which it becomes if it is the first.
func (p *powerSums) distance(group int32, x float64) float64 {
	if p.sums[0].of[group] == 0 {
		p.centre.of[group] = x
	}
	return x - p.centre.of[group]
}

func (p *powerSums) Update(rows *Rows) {
	values, centres := p.doubles.of(rows.Args[0]), p.centre.of
	n := len(centres)
	counts, firsts, squares, cubes, fourths := p.sums[0].of[:n], p.sums[1].of[:n], p.sums[2].of[:n], p.sums[3].of[:n], p.sums[4].of[:n]
	for row, group := range rows.each(nil) {
		x, weight := values[row], float64(rows.weight(row))
		if isNaN(x) {
			continue
		}
		if counts[group] == 0 {
			centres[group] = x
		}
		d := x - centres[group]
		counts[group] += weight
		firsts[group] += float64(weight * d)
		squares[group] += float64(weight * d * d)
		cubes[group] += float64(weight * d * d * d)
		fourths[group] += float64(weight * d * d * d * d)
	}
}

func (p *powerSums) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, group := range groups {
		var other shape
		for power := range other {
			other[power] = vec.Values[float64](states[power])[i]
		}
		if other[0] == 0 {
			continue
		}
		for power, sum := range other.moved(p.distance(group, vec.Values[float64](states[len(other)])[i])) {
			p.sums[power].of[group] += sum
		}
	}
}

func (p *powerSums) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, group := range groups {
		var s shape
		for power := range s {
			s[power] = p.sums[power].of[group]
		}
		s = s.moved(-s[1] / s[0])
		results[i] = given(s[2] > 0, p.formula(s))
	}
	return nil
}

// The formulas take sums about the mean.

func (s shape) skewness() float64 {
	n := s[0]
	return given(n > 2, n*math.Sqrt(n-1)/(n-2)*s[3]/s[2]/math.Sqrt(s[2]))
}

func (s shape) kurtosis() float64 { return s[0]*s[4]/s[2]/s[2] - 3 }

func (s shape) sampleKurtosis() float64 {
	n := s[0]
	return given(n > 3, (n-1)*(float64((n+1)*s.kurtosis())+6)/((n-2)*(n-3)))
}

// medianDeviation is mad: the median of the distances from the median. It keeps every value.
type medianDeviation struct {
	state
	values  lists[float64]
	result  types.Type
	doubles doubles
}

func newMedianDeviation(call *plan.AggCall) Accumulator {
	m := &medianDeviation{result: call.Column.Type}
	m.state = state{&m.values}
	return m
}

func (m *medianDeviation) Update(rows *Rows) {
	values := m.doubles.of(rows.Args[0])
	for row, group := range rows.each(nil) {
		if !isNaN(values[row]) {
			m.values.add(group, values[row])
		}
	}
}

func (m *medianDeviation) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, blob := range vec.Values[string](states[0]) {
		m.values.addBlob(groups[i], blob)
	}
}

func (m *medianDeviation) Finish(out *vec.Vector, groups []int32) error {
	out.Reset(m.result, len(groups))
	var distances []float64
	for i, group := range groups {
		values := m.values.of[group]
		if len(values) == 0 {
			out.Set(i, types.NullOf(m.result))
			continue
		}
		centre := medianOf(values)
		if m.result.Kind == types.Float32 {
			centre = float64(float32(centre))
		}
		distances = vec.Resize(distances, len(values))
		for j, x := range values {
			if distances[j] = 0; x != centre { // as two infinities are not
				distances[j] = math.Abs(x - centre)
			}
		}
		out.Set(i, types.FloatValue(medianOf(distances)))
	}
	return nil
}

func medianOf(values []float64) float64 {
	rank := (len(values) - 1) / 2
	low := nth(values, rank)
	if len(values)%2 == 1 {
		return low
	}
	return low/2 + least(values[rank+1:])/2
}
