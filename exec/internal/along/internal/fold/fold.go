// Package fold combines layers of DOUBLEs, lane by lane, as a list of moves says.
package fold

// Layers is the three places that a layer can be in: the input, the output, and what is carried between tiles.
type Layers [3][]float64

// Layer is a layer's number in its place, times four, plus the place.
type Layer uint32

// In returns a layer of the input.
func In(number int32) Layer { return Layer(number << 2) }

// Out returns a layer of the output.
func Out(number int32) Layer { return Layer(number<<2 | 1) }

// Carried returns a layer of what is carried.
func Carried(number int32) Layer { return Layer(number<<2 | 2) }

// Move sets one layer to the combination of two, either of which it may be. A's rows come before B's.
type Move struct{ To, A, B Layer }

// Op is a way to combine two values.
type Op int

// The ways. All but Add skip a NaN.
const (
	Add Op = iota
	Least
	Greatest
	Earlier
	Later
)

// stripLanes is how many lanes take all the moves together, so that their layers stay in the L1 cache.
const stripLanes = 128

// Run makes the moves, on layers of so many lanes.
func Run(op Op, layers Layers, moves []Move, lanes int) {
	for first := 0; first < lanes && len(moves) > 0; first += stripLanes {
		end := min(first+stripLanes, lanes)
		if done := runFast(op, &layers, moves, lanes, first, end); done < end {
			runPortable(op, &layers, moves, lanes, done, end)
		}
	}
}

func (l *Layers) part(layer Layer, lanes, first, end int) []float64 {
	at := int(layer>>2) * lanes
	return l[layer&3][at+first : at+end]
}

func runPortable(op Op, layers *Layers, moves []Move, lanes, first, end int) {
	for _, m := range moves {
		to, as, bs := layers.part(m.To, lanes, first, end), layers.part(m.A, lanes, first, end), layers.part(m.B, lanes, first, end)
		as, bs = as[:len(to)], bs[:len(to)]
		if op == Add {
			for i := range to {
				to[i] = as[i] + bs[i]
			}
			continue
		}
		for i := range to {
			a, b := as[i], bs[i]
			if a != a || op == Least && b < a || op == Greatest && b > a || op == Later && b == b { // NaN alone differs from itself
				a = b
			}
			to[i] = a
		}
	}
}

// Moments is Run for counts, means and squared distances from the mean, by the formula of Chan, Golub and LeVeque.
func Moments(counts, means, squares Layers, moves []Move, lanes int) {
	for first := 0; first < lanes && len(moves) > 0; first += stripLanes {
		end := min(first+stripLanes, lanes)
		if done := momentsFast(&[3]Layers{counts, means, squares}, moves, lanes, first, end); done < end {
			momentsPortable(&[3]Layers{counts, means, squares}, moves, lanes, done, end)
		}
	}
}

func momentsPortable(planes *[3]Layers, moves []Move, lanes, first, end int) {
	for _, m := range moves {
		parts := func(layer Layer) (counts, means, squares []float64) {
			return planes[0].part(layer, lanes, first, end), planes[1].part(layer, lanes, first, end), planes[2].part(layer, lanes, first, end)
		}
		counts, means, squares := parts(m.To)
		aCounts, aMeans, aSquares := parts(m.A)
		bCounts, bMeans, bSquares := parts(m.B)
		for i := range counts {
			count, gap := aCounts[i]+bCounts[i], bMeans[i]-aMeans[i]
			shift := float64(gap * (bCounts[i] / max(count, 1))) // the conversions forbid fused operations, which the kernels lack
			squares[i] = aSquares[i] + bSquares[i] + float64(aCounts[i]*gap*shift)
			counts[i], means[i] = count, aMeans[i]+shift
		}
	}
}

// Pairs is the planes of pairs (y, x): counts, the means of y and x, and the sums of the products yy, xx and xy of distances from those.
type Pairs [6]Layers

// Run is Moments for pairs. The conversions forbid fused operations, so that arm64 rounds as amd64 does.
func (p *Pairs) Run(moves []Move, lanes int) {
	for first := 0; first < lanes; first += stripLanes / 2 {
		end := min(first+stripLanes/2, lanes)
		for _, m := range moves {
			var to, a, b [6][]float64
			for k := range p {
				to[k], a[k], b[k] = p[k].part(m.To, lanes, first, end), p[k].part(m.A, lanes, first, end), p[k].part(m.B, lanes, first, end)
			}
			for i, held := range a[0] {
				count, y, x := held+b[0][i], b[1][i]-a[1][i], b[2][i]-a[2][i]
				share := b[0][i] / max(count, 1)
				weight := held * share
				to[0][i], to[1][i], to[2][i] = count, a[1][i]+float64(y*share), a[2][i]+float64(x*share)
				to[3][i], to[4][i], to[5][i] = a[3][i]+b[3][i]+float64(weight*y*y), a[4][i]+b[4][i]+float64(weight*x*x), a[5][i]+b[5][i]+float64(weight*x*y)
			}
		}
	}
}
