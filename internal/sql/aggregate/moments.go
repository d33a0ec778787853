package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate/internal/reduce"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// centreEvery is how many values a group takes before its centre, at first one of them, moves to their mean.
	centreEvery = 256
	// mostLayers go to a kernel at a time: each is a stream for the processor to fetch ahead.
	mostLayers = 8
)

// products says which sums of products a formula needs.
type products uint8

const (
	yy products = 1 << iota
	xx
	xy
)

// moments is the variances, covariances and regressions, over the rows where no argument is NULL.
type moments struct {
	state
	count                    runCounts
	y0, x0, y, x, yy, xx, xy column[float64] // those that are not needed are no fields
	formula                  func(scatter) float64

	// ages holds, at the first of a run of groups over 8, the layers since its centres moved.
	ages     []uint16
	doubles  [2]doubles
	expanded [2]vec.Expander
	partners []float64
	lanes    reduce.Lanes
}

func fromMoments(needs products, formula func(scatter) float64) starter {
	return func(*plan.AggCall) Accumulator {
		m := &moments{formula: formula}
		m.addCounts(&m.count)
		addColumn(&m.state, &m.y0, types.Of(types.Float64), math.NaN())
		m.addDoubles(&m.y)
		if needs&xy != 0 {
			addColumn(&m.state, &m.x0, types.Of(types.Float64), math.NaN())
			m.addDoubles(&m.x, &m.xy)
		}
		if needs&yy != 0 {
			m.addDoubles(&m.yy)
		}
		if needs&xx != 0 {
			m.addDoubles(&m.xx)
		}
		return m
	}
}

func (m *moments) Reset() {
	m.state.Reset()
	m.ages = m.ages[:0]
}

func (m *moments) states(counts []int64) reduce.States {
	return reduce.States{N: counts, Y0: m.y0.of, X0: m.x0.of, Y: m.y.of, X: m.x.of, YY: m.yy.of, XX: m.xx.of, XY: m.xy.of}
}

// intake is rows on their way to the states. If y is steady over each run, it has changed places with x, in both.
type intake struct {
	*Rows
	to      reduce.States
	steady  []float64 // x, if it has one value for some whole runs
	runsPer int       // of those values
}

func (m *moments) Update(rows *Rows) {
	in := intake{Rows: rows, to: m.states(m.count.of)}
	y, x := rows.Args[0], (*vec.Vector)(nil)
	if len(rows.Args) == 2 {
		if x = rows.Args[1]; y.Len() < x.Len() {
			y, x = x, y
			in.to.Swap()
		}
		y = rows.expand(y, &m.expanded[0])
		if runs := len(rows.Groups); rows.Run >= shortRun && rows.Weights == nil && runs%x.Len() == 0 {
			in.steady, in.runsPer, x = m.doubles[1].of(x), runs/x.Len(), nil
		} else {
			x = rows.expand(x, &m.expanded[1])
		}
	}
	switch single := y.Type.Kind == types.Float32; {
	case single && x == nil:
		updateMoments(m, &in, vec.Values[float32](y), nil)
	case single && x.Type.Kind == types.Float32:
		updateMoments(m, &in, vec.Values[float32](y), vec.Values[float32](x))
	case x == nil:
		updateMoments(m, &in, m.doubles[0].of(y), nil)
	default:
		updateMoments(m, &in, m.doubles[0].of(y), m.doubles[1].of(x))
	}
}

func updateMoments[T reduce.Float](m *moments, in *intake, ys, xs []T) {
	if in.pairs() {
		addLayers(m, in, ys, xs)
		return
	}
	m.count.settled()
	if in.folds() && in.Run >= shortRun {
		addRuns(m, in, ys, xs)
		return
	}
	for row, group := range in.each(nil) {
		y, x := float64(ys[row]), 0.0
		if xs != nil {
			x = float64(xs[row])
		}
		switch g := int(group); {
		case math.IsNaN(y) || math.IsNaN(x):
		case in.Weights != nil:
			join(&in.to, g, &reduce.Moments{N: in.Weights[row], Y0: y, X0: x, Y: y - y, X: x - x})
		default:
			in.to.Add(g, y, x)
			if in.to.N[g]++; in.to.N[g]%centreEvery == 0 {
				centre(&in.to, g, 1)
			}
		}
	}
}

// addLayers takes together the runs that are for the same groups, as time steps are.
func addLayers[T reduce.Float](m *moments, in *intake, ys, xs []T) {
	m.ages = extend(m.ages, len(m.count.of)/8+1)
	for lo, hi := 0, 0; lo < len(in.Groups); lo = hi {
		first := in.Groups[lo]
		layers := reduce.Layers[T]{Width: in.Run, Steady: m.partners[:0]}
		for hi < len(in.Groups) && hi-lo < mostLayers && in.Groups[hi] == first {
			if in.steady != nil {
				layers.Steady = append(layers.Steady, in.steady[hi/in.runsPer])
			}
			hi++
		}
		if m.partners = layers.Steady; in.steady == nil {
			layers.Steady = nil
		}
		layers.Ys, layers.Xs, layers.Mask = cutRuns(in.Rows, ys, lo, hi), cutRuns(in.Rows, xs, lo, hi), cutRuns(in.Rows, in.Mask, lo, hi)
		reduce.AddLayers(&in.to, int(first), &layers)
		m.count.addRuns(first, in.Run, hi-lo)
		if m.ages[first/8] += uint16(hi - lo); m.ages[first/8] >= centreEvery {
			m.ages[first/8] = 0
			m.count.settled()
			centre(&in.to, int(first), in.Run)
		}
	}
}

func addRuns[T reduce.Float](m *moments, in *intake, ys, xs []T) {
	var part reduce.Moments
	for run, group := range in.Groups {
		reduce.Summarise(&part, &m.lanes, cut(in.Rows, ys, run), cut(in.Rows, xs, run), cut(in.Rows, in.Mask, run))
		if in.steady != nil {
			part.X0 = in.steady[run/in.runsPer]
			part.X = part.X0 - part.X0 // NaN for an infinity
		}
		if !math.IsNaN(part.X0) || in.steady == nil {
			join(&in.to, int(group), &part)
		}
	}
}

func join(s *reduce.States, group int, part *reduce.Moments) {
	if part.N > 0 {
		var held reduce.Moments
		s.Get(group, &held)
		held.Join(part)
		s.Set(group, &held)
	}
}

func centre(s *reduce.States, first, n int) {
	var held reduce.Moments
	for group := first; group < first+n; group++ {
		if s.Get(group, &held); held.N > 0 {
			held.Centre()
			s.Set(group, &held)
		}
	}
}

func (m *moments) Merge(states []*vec.Vector, groups []int32, _ int64) {
	of := func(c *column[float64]) []float64 {
		for i, f := range m.state {
			if f == c {
				return vec.Values[float64](states[i])
			}
		}
		return nil
	}
	from := reduce.States{N: vec.Values[int64](states[0]), Y0: of(&m.y0), X0: of(&m.x0), Y: of(&m.y), X: of(&m.x), YY: of(&m.yy), XX: of(&m.xx), XY: of(&m.xy)}
	to := m.states(m.count.settled())
	var part reduce.Moments
	for i, group := range groups {
		from.Get(i, &part)
		join(&to, int(group), &part)
	}
}

func (m *moments) Finish(out *vec.Vector, groups []int32) error {
	results, states := doubleResults(out, groups), m.states(m.count.settled())
	var held reduce.Moments
	for i, group := range groups {
		states.Get(int(group), &held)
		results[i] = given(held.N > 0, m.formula(scatterOf(&held)))
	}
	return nil
}
