package fold

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const layersEach = 5

func randomLayers(r *rand.Rand, lanes int, value func() float64) (l Layers) {
	for place := range l {
		l[place] = make([]float64, layersEach*lanes)
		for i := range l[place] {
			l[place][i] = value()
		}
	}
	return l
}

func randomMoves(r *rand.Rand) (moves []Move) {
	layer := func() Layer { return []func(int32) Layer{In, Out, Carried}[r.IntN(3)](r.Int32N(layersEach)) }
	for range 12 {
		moves = append(moves, Move{layer(), layer(), layer()})
	}
	return moves
}

func clone(l Layers) Layers {
	return Layers{slices.Clone(l[0]), slices.Clone(l[1]), slices.Clone(l[2])}
}

func same(a, b Layers) bool {
	return slices.EqualFunc(slices.Concat(a[:]...), slices.Concat(b[:]...), func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	value := func() float64 {
		return []float64{math.NaN(), math.Inf(1), 0, r.NormFloat64(), r.NormFloat64()}[r.IntN(5)]
	}
	for _, lanes := range []int{1, 3, 4, 7, 8, 13, 16, 127, 128, 143, 300} {
		moves := randomMoves(r)
		for op := Add; op <= Later; op++ {
			got := randomLayers(r, lanes, value)
			want := clone(got)
			Run(op, got, moves, lanes)
			runPortable(op, &want, moves, lanes, 0, lanes)
			if !same(got, want) {
				t.Errorf("operation %d differs in %d lanes", op, lanes)
			}
		}
		got := [3]Layers{randomLayers(r, lanes, func() float64 { return float64(r.IntN(4)) }), randomLayers(r, lanes, value), randomLayers(r, lanes, r.Float64)}
		want := [3]Layers{clone(got[0]), clone(got[1]), clone(got[2])}
		Moments(got[0], got[1], got[2], moves, lanes)
		momentsPortable(&want, moves, lanes, 0, lanes)
		if !slices.EqualFunc(got[:], want[:], same) {
			t.Errorf("the moments differ in %d lanes", lanes)
		}
	}
}

func TestEachOperationSkipsNaN(t *testing.T) {
	nan := math.NaN()
	for op, want := range map[Op][]float64{Least: {1, 2, 3, nan}, Greatest: {4, 2, 3, nan}, Earlier: {4, 2, 3, nan}, Later: {1, 2, 3, nan}} {
		layers := Layers{{4, nan, 3, nan, 1, 2, nan, nan}, make([]float64, 4)}
		Run(op, layers, []Move{{Out(0), In(0), In(1)}}, 4)
		if !same(Layers{layers[1]}, Layers{want}) {
			t.Errorf("operation %d gave %v, want %v", op, layers[1], want)
		}
	}
}

// The bits are those of amd64, which fuses no product with a sum.
func TestPairsRoundAlikeOnEveryProcessor(t *testing.T) {
	const lanes = 20
	r := rand.New(rand.NewPCG(1, 3))
	var pairs Pairs
	for plane := range pairs {
		pairs[plane] = randomLayers(r, lanes, r.Float64)
	}
	pairs.Run(randomMoves(r), lanes)
	var digest uint64
	for _, plane := range pairs {
		for _, v := range slices.Concat(plane[:]...) {
			digest = 31*digest + math.Float64bits(v)
		}
	}
	if want := uint64(0x26b691e22678af26); digest != want {
		t.Errorf("got the digest %#x, want %#x", digest, want)
	}
}
