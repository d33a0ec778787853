package remap

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

var nan = math.NaN()

func expect(t *testing.T, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func applied(w *Weights, values ...float64) []float64 {
	out := make([]float64, w.Len())
	Apply(out, w, values)
	return out
}

func TestAlongAnAxis(t *testing.T) {
	global, regional := sphere.NewLine([]float64{0, 90, 180, 270}, earth.Longitude), sphere.NewLine([]float64{350, 0, 10}, earth.Longitude)
	expect(t, applied(Linear(global, []float64{-45, 30, 90, 100, nan}), 4, 1, nan, 2), 3, 3, 1, nan, nan)
	expect(t, applied(Linear(regional, []float64{-5, 10, 11, 180}), 1, 2, 3), 1.5, 3, nan, nan)
	expect(t, applied(Nearest(regional, []float64{-14, -16, 5, 14, 16}), 1, 2, 3), 1, nan, 3, 3, nan)
}

func TestConservativeMeans(t *testing.T) {
	s := &Separable{
		Rows:    Overlaps([]sphere.Interval{{Lo: 30, Hi: 90}, {Hi: 30}}, []sphere.Interval{{Hi: 90}, {Lo: -9, Hi: 0}}, earth.Latitude),
		Columns: Overlaps(sphere.Midpoints([]float64{60, 180, 300}, earth.Longitude), []sphere.Interval{{Lo: -30, Hi: 90}, {Lo: 130, Hi: 140}}, earth.Longitude),
		Partial: true,
	}
	out := make([]float64, 4) // the two rows have the same area
	ApplyTo(s, out, []float64{4, 1, 8, 0, 3, 4}, 3)
	expect(t, out, 3, 2, nan, nan)
	ApplyTo(s, out, []float64{4, nan, 8, nan, nan, 5}, 3)
	expect(t, out, 5, nan, nan, nan)
}

// A smooth field must come back from a grid that lies over the pole and the date line, with rows and columns or without.
func TestMeshesInterpolateASmoothField(t *testing.T) {
	const side = 40
	at := func(row, column float64) sphere.Vector {
		return sphere.Vector{(row - 20.3) / 100, (column - 19.6 + row/3) / 100, 1}.Unit()
	}
	field := func(v sphere.Vector) float64 { return v[0] + 2*v[1] }
	var lats, lons, values []float64
	for cell := range side * side {
		v := at(float64(cell/side), float64(cell%side))
		lat, lon := v.Place()
		lats, lons, values = append(lats, lat), append(lons, lon), append(values, field(v))
	}
	r := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{side, 0} {
		m := &Mesh{rows, rows, func(cell int) (_, _ float64) { return lats[cell], lons[cell] }, sphere.IndexPoints(lats, lons)}
		for range 500 {
			v, w := at(1+r.Float64()*(side-3), 1+r.Float64()*(side-3)), new(Weights)
			lat, lon := v.Place()
			m.AddLinear(w, lat, lon)
			m.AddNearest(w, lat, lon)
			m.AddLinear(w, 40, lon)
			m.AddNearest(w, 40, lon)
			got := applied(w, values...)
			if !(math.Abs(got[0]-field(v)) < 1e-3 && math.Abs(got[1]-field(v)) < 0.02) || !math.IsNaN(got[2]) || !math.IsNaN(got[3]) {
				t.Fatalf("with %d rows, at %v, %v: got %v, want %v", rows, lat, lon, got, field(v))
			}
		}
	}
}
