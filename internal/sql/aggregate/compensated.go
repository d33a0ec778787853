package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// compensatedSum is fsum and favg, which keep what each addition rounds off (Neumaier's method).
type compensatedSum struct {
	state
	sum, lost column[float64]
	count     column[int64]
	mean      bool
	doubles   doubles
}

func compensated(mean bool) starter {
	return func(*plan.AggCall) Accumulator {
		c := &compensatedSum{mean: mean}
		c.addDoubles(&c.sum, &c.lost)
		c.addIntegers(&c.count)
		return c
	}
}

func (c *compensatedSum) add(group int32, x float64) {
	before := c.sum.of[group]
	sum := before + x
	if math.Abs(before) < math.Abs(x) {
		before, x = x, before
	}
	if c.sum.of[group] = sum; !math.IsInf(sum, 0) {
		c.lost.of[group] += before - sum + x
	}
}

func (c *compensatedSum) Update(rows *Rows) {
	values := c.doubles.of(rows.Args[0])
	for row, group := range rows.each(nil) {
		if weight := rows.weight(row); !isNaN(values[row]) {
			c.add(group, float64(values[row]*float64(weight)))
			c.count.of[group] += weight
		}
	}
}

func (c *compensatedSum) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for i, sum := range vec.Values[float64](states[0])[:len(groups)] {
		c.add(groups[i], sum)
	}
	addAt(c.lost.of, groups, states[1])
	addAt(c.count.of, groups, states[2])
}

func (c *compensatedSum) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, group := range groups {
		n := c.count.of[group]
		if results[i] = given(n > 0, c.sum.of[group]+c.lost.of[group]); c.mean {
			results[i] /= float64(n)
		}
	}
	return nil
}
