package along

import (
	"github.com/ravelsql/ravel/exec/internal/along/internal/fold"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
)

// pairs is the covariances, correlations and regressions.
func (f *folder) pairs(m *move, s *folded, y, x *vec.Vector, absent []uint8) {
	var layers fold.Pairs
	ys, _ := f.load(pairY, y, absent, 0)
	xs, _ := f.load(pairX, x, absent, 0)
	f.loadCounts(pairCounts, absent, len(ys))
	yy, xx := f.input(pairYY, len(ys)), f.input(pairXX, len(ys))
	simd.Arithmetic(simd.Subtract, yy, ys, ys) // 0, unless the value is infinite
	simd.Arithmetic(simd.Subtract, xx, xs, xs)
	simd.Arithmetic(simd.Add, f.input(pairXY, len(ys)), yy, xx)
	for plane := range layers {
		layers[plane] = f.layersOf(m, s, plane, 0)
	}
	layers.Run(f.moves, m.lanes)
	var totals [planes][]float64
	for plane := range totals {
		totals[plane] = vec.Values[float64](&f.out[plane])
	}
	f.result.Reset(double, len(totals[0]))
	aggregate.OfPairs(&f.call.AggCall, vec.Values[float64](&f.result), totals)
}

// The planes of pairs, in the order of fold.Pairs.
const (
	pairCounts = iota
	pairY
	pairX
	pairYY
	pairXX
	pairXY
	planes
)
