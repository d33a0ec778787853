package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pairs summarises a set of (y, x): their number, their means, and the sums of
// the products of their distances from the means.
type pairs struct{ n, y, x, yy, xx, xy float64 }

// comoments is corr, the covariances and the regr functions, over the rows where neither argument is NULL.
type comoments struct {
	state
	n, y, x, yy, xx, xy column[float64]
	formula             func(pairs) float64
	ys, xs              doubles
}

// ofPairs defines a function by its result for at least one pair.
func ofPairs(formula func(pairs) float64) starter {
	return func(*plan.AggCall) Accumulator {
		c := &comoments{formula: formula}
		c.addDoubles(&c.n, &c.y, &c.x, &c.yy, &c.xx, &c.xy)
		return c
	}
}

func (p pairs) slope() float64 { return given(p.xx > 0, p.xy/p.xx) }

func (p pairs) correlation() float64 {
	return given(p.xx > 0 && p.yy > 0, max(-1, min(1, p.xy/(math.Sqrt(p.xx)*math.Sqrt(p.yy)))))
}

func (p pairs) determination() float64 {
	if p.xx > 0 && p.yy == 0 {
		return 1
	}
	r := p.correlation()
	return r * r
}

func (c *comoments) add(group int32, p pairs) {
	if p.n == 0 {
		return
	}
	held, dy, dx := c.n.of[group], p.y-c.y.of[group], p.x-c.x.of[group]
	share := p.n / (held + p.n)
	c.n.of[group] += p.n
	c.y.of[group] += dy * share
	c.x.of[group] += dx * share
	c.yy.of[group] += p.yy + held*share*dy*dy
	c.xx.of[group] += p.xx + held*share*dx*dx
	c.xy.of[group] += p.xy + held*share*dx*dy
}

func (c *comoments) Update(rows *Rows) {
	ys, xs := c.ys.of(rows.Args[0]), c.xs.of(rows.Args[1])
	switch {
	case rows.folds():
		for run, group := range rows.Groups {
			c.add(group, summarise(cut(rows, ys, run), cut(rows, xs, run), cut(rows, rows.Mask, run)))
		}
	case rows.pairs():
		for run, g := range rows.Groups {
			states := [6][]float64{c.n.of[g:], c.y.of[g:], c.x.of[g:], c.yy.of[g:], c.xx.of[g:], c.xy.of[g:]}
			reduce.ComomentsEach(&states, cut(rows, ys, run), cut(rows, xs, run), cut(rows, rows.Mask, run))
		}
	default:
		for row, group := range rows.each(nil) {
			if y, x := ys[row], xs[row]; !math.IsNaN(y) && !math.IsNaN(x) {
				c.add(group, pairs{n: float64(rows.weight(row)), y: y, x: x})
			}
		}
	}
}

// summarise measures a run from its first pair, which is never further from the
// means than a few digits can make up for, and is exactly on them if the run is constant.
func summarise(ys, xs []float64, mask []uint8) pairs {
	first := 0
	for first < len(ys) && (math.IsNaN(ys[first]) || math.IsNaN(xs[first]) || mask != nil && mask[first] == 0) {
		first++
	}
	if first == len(ys) {
		return pairs{}
	}
	y0, x0 := ys[first], xs[first]
	sums := reduce.Products(ys, xs, mask, y0, x0)
	n, y, x, yy, xx, xy := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
	return pairs{n, y0 + y/n, x0 + x/n, max(yy-y*(y/n), 0), max(xx-x*(x/n), 0), xy - x*(y/n)}
}

func (c *comoments) Merge(states []*vec.Vector, groups []int32, _ int64) {
	var s [6][]float64
	for f := range s {
		s[f] = vec.Values[float64](states[f])
	}
	for i, group := range groups {
		c.add(group, pairs{s[0][i], s[1][i], s[2][i], s[3][i], s[4][i], s[5][i]})
	}
}

func (c *comoments) Finish(out *vec.Vector, groups []int32) error {
	results := doubleResults(out, groups)
	for i, g := range groups {
		p := pairs{c.n.of[g], c.y.of[g], c.x.of[g], c.yy.of[g], c.xx.of[g], c.xy.of[g]}
		results[i] = given(p.n > 0, c.formula(p))
	}
	return nil
}
