package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// takeOffset turns interp(y, x, at) into a call of y and x - at, which mostly varies along one axis alone.
func takeOffset(call *plan.AggCall, name string) (err error) {
	if len(call.Args) != 3 || !numeric(firstType(call)) || !continuous(call.Args[1].ResultType()) {
		return fault.New(fault.ErrQuery, "%s takes a number, what it depends on and a value of that, as in interp(t, level, 615)", name)
	}
	x, at := call.Args[1], call.Args[2]
	if t := x.ResultType(); t.Kind == types.Float32 {
		at, err = function.Cast(at, t, false) // so that 0.1 is not outside values that end at 0.1
	} else if t.IsInstant() {
		t.Kind = types.Timestamp
		if x, err = function.Cast(x, t, false); err == nil {
			at, err = function.Cast(at, t, false)
		}
	} else if numeric(t) {
		x, err = function.Cast(x, double(t), false)
	}
	if err == nil {
		x, err = function.Call("-", x, at)
	}
	call.Args = []plan.Expr{call.Args[0], x}
	return err
}

// interpolation is interp: the line between the closest rows on both sides of an offset of 0.
type interpolation struct {
	state
	sides           [2]closest
	values, offsets doubles
}

// closest is the least distance so far, and the values at it, which are averaged.
type closest struct{ distance, sum, count column[float64] }

func newInterpolation(*plan.AggCall) Accumulator {
	p := new(interpolation)
	for i := range p.sides {
		addColumn(&p.state, &p.sides[i].distance, types.Of(types.Float64), math.Inf(1))
		p.addDoubles(&p.sides[i].sum, &p.sides[i].count)
	}
	return p
}

func (c *closest) add(group int32, distance, sum, count float64) {
	if held := c.distance.of[group]; distance < held {
		c.distance.of[group], c.sum.of[group], c.count.of[group] = distance, sum, count
	} else if distance == held {
		c.sum.of[group] += sum
		c.count.of[group] += count
	}
}

func (p *interpolation) Update(rows *Rows) {
	values, offsets := p.values.of(rows.Args[0]), p.offsets.of(rows.Args[1])
	for row, group := range rows.each(nil) {
		if value, offset, count := values[row], offsets[row], float64(rows.weight(row)); math.IsNaN(value) {
			continue
		} else if offset <= 0 {
			p.sides[0].add(group, -offset, float64(value*count), count)
		} else if offset > 0 {
			p.sides[1].add(group, offset, float64(value*count), count)
		}
	}
}

func (p *interpolation) Merge(states []*vec.Vector, groups []int32, _ int64) {
	for side := range p.sides {
		own := states[3*side:]
		distances, sums, counts := vec.Values[float64](own[0]), vec.Values[float64](own[1]), vec.Values[float64](own[2])
		for i, group := range groups {
			p.sides[side].add(group, distances[i], sums[i], counts[i])
		}
	}
}

func (p *interpolation) Finish(out *vec.Vector, groups []int32) error {
	results, below, above := doubleResults(out, groups), &p.sides[0], &p.sides[1]
	for i, g := range groups {
		results[i] = below.sum.of[g] / below.count.of[g] // NaN if a side has no row
		if down := below.distance.of[g]; down > 0 {
			results[i] += (above.sum.of[g]/above.count.of[g] - results[i]) * down / (down + above.distance.of[g])
		}
	}
	return nil
}
