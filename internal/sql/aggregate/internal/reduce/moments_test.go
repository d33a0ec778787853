package reduce

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// newStates has a state on either side of n, which must not change.
func newStates(n int, paired bool) *States {
	zeros := func() []float64 { return make([]float64, n+2) }
	unset := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n+2) }
	if !paired {
		return &States{N: make([]int64, n+2), Y0: unset(), Y: zeros(), YY: zeros()}
	}
	return &States{make([]int64, n+2), unset(), unset(), zeros(), zeros(), zeros(), zeros(), zeros()}
}

func sameBits(a, b *States) bool {
	columns := func(s *States) []float64 { return slices.Concat(s.Y0, s.X0, s.Y, s.X, s.YY, s.XX, s.XY) }
	return slices.Equal(a.N, b.N) && slices.EqualFunc(columns(a), columns(b), func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) })
}

func checkLayers[T Float](t *testing.T, random *rand.Rand, width, form int, masked bool) {
	t.Helper()
	got, want := newStates(width, form > 0), newStates(width, form > 0)
	if form > 0 && random.IntN(2) == 0 {
		got.YY, want.YY = nil, nil
	}
	if form > 0 && random.IntN(2) == 0 {
		got.XX, want.XX = nil, nil
	}
	for range 3 {
		depth, l := 1+random.IntN(5), Layers[T]{Width: width}
		l.Ys, l.Mask = sample[T](random, depth*width, random.IntN(8), masked)
		switch form {
		case 1:
			l.Xs, _ = sample[T](random, depth*width, random.IntN(8), random.IntN(4) == 0)
		case 2:
			l.Steady, _ = sample[float64](random, depth, 0, false)
		}
		AddLayers(got, 1, &l)
		addLayers(want, 1, &l, 0)
	}
	if !sameBits(got, want) {
		t.Fatalf("%d cells of %T in form %d, masked %v: got %v, want %v", width, T(0), form, masked, got, want)
	}
}

func TestLayersAgreeWithTheirTwin(t *testing.T) {
	eachInstructionSet(t, func() {
		random := rand.New(rand.NewPCG(1, 3))
		for trial := range 40 * 6 * 5 {
			checkLayers[float32](t, random, 1+trial/30, trial%3, trial%2 == 0)
			checkLayers[float64](t, random, 1+trial/30, trial%3, trial%2 == 0)
		}
	})
}

func TestConstantRunHasNoSpread(t *testing.T) {
	for n := 1; n < 200; n++ {
		var m Moments
		Summarise(&m, new(Lanes), slices.Repeat([]float64{0.1}, n), nil, nil)
		if m != (Moments{N: int64(n), Y0: 0.1}) {
			t.Fatalf("%d values have the moments %v", n, m)
		}
	}
}

// The bits are those of amd64, which fuses no product with a sum.
func TestMomentsRoundAlikeOnEveryProcessor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	var digest uint64
	for range 100 {
		var m, other Moments
		for _, part := range []*Moments{&m, &other} {
			*part = Moments{1 + random.Int64N(99), random.Float64(), random.Float64(), random.Float64(), random.Float64(), 1, 1, 0}
		}
		m.Join(&other)
		m.Centre()
		for _, v := range []float64{m.Y0, m.X0, m.Y, m.X, m.YY, m.XX, m.XY} {
			digest = 31*digest + math.Float64bits(v)
		}
	}
	if want := uint64(0x6a536dfdee98e17c); digest != want {
		t.Errorf("got the digest %#x, want %#x", digest, want)
	}
}
