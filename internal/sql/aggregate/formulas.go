package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// scatter is what the statistics of at least one pair (y, x), or value y, are made of: their number,
// their means, and the sums of the products of their distances from the means. An infinity makes those NaN.
type scatter struct{ n, y, x, yy, xx, xy float64 }

func scatterOf(m *reduce.Moments) scatter {
	n := float64(m.N)
	y, x := m.Y/n, m.X/n
	if math.IsNaN(y-y) || math.IsNaN(x-x) {
		nan := math.NaN()
		return scatter{n, nan, nan, nan, nan, nan}
	}
	return scatter{n, m.Y0 + y, m.X0 + x, squares(m.YY - float64(m.Y*y)), squares(m.XX - float64(m.X*x)), m.XY - float64(m.X*y)}
}

// squares mends a sum of squares of finite numbers, which rounding can make negative, and overflow NaN.
func squares(sum float64) float64 {
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return max(sum, 0)
}

func (s scatter) sumOfSquares() float64     { return s.yy }
func (s scatter) variance() float64         { return s.yy / s.n }
func (s scatter) sampleVariance() float64   { return given(s.n > 1, s.yy/(s.n-1)) }
func (s scatter) deviation() float64        { return math.Sqrt(s.variance()) }
func (s scatter) sampleDeviation() float64  { return math.Sqrt(s.sampleVariance()) }
func (s scatter) standardError() float64    { return math.Sqrt(s.variance() / s.n) }
func (s scatter) sumOfProducts() float64    { return s.xy }
func (s scatter) covariance() float64       { return s.xy / s.n }
func (s scatter) sampleCovariance() float64 { return given(s.n > 1, s.xy/(s.n-1)) }
func (s scatter) slope() float64            { return given(s.xx > 0, s.xy/s.xx) }
func (s scatter) intercept() float64        { return s.y - float64(s.slope()*s.x) }

func (s scatter) correlation() float64 {
	return given(s.xx > 0 && s.yy > 0, max(-1, min(1, s.xy/(math.Sqrt(s.xx)*math.Sqrt(s.yy)))))
}

func (s scatter) determination() float64 {
	if s.xx > 0 && s.yy == 0 {
		return 1
	}
	r := s.correlation()
	return r * r
}

// oneOfPair is a function of one argument, over the rows where neither of two is NULL.
type oneOfPair struct {
	Accumulator
	arg      int
	presence presence
	rows     Rows
}

func ofArgument(arg int, start starter) starter {
	return func(call *plan.AggCall) Accumulator {
		return &oneOfPair{Accumulator: start(&plan.AggCall{Column: call.Column, Args: call.Args[arg : arg+1]}), arg: arg}
	}
}

func (o *oneOfPair) Update(rows *Rows) {
	o.rows = *rows
	o.rows.Args, o.rows.Mask = rows.Args[o.arg:o.arg+1], o.presence.of(rows)
	o.Accumulator.Update(&o.rows)
}
