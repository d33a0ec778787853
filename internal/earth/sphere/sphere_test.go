package sphere

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/earth"
)

func byGap(lat, lon float64, lats, lons []float64) (all []Neighbour) {
	for i := range lats {
		if OnEarth(lats[i], lons[i]) {
			all = append(all, Neighbour{i, At(lat, lon).Gap(At(lats[i], lons[i]))})
		}
	}
	slices.SortStableFunc(all, func(a, b Neighbour) int { return cmp.Compare(a.Gap, b.Gap) })
	return all
}

func TestIndexFindsWhatTryingAllDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, region := range []earth.Bounds{{South: -90, North: 90, East: 360}, {South: 80, North: 90, West: -180, East: 180}, {North: 5, West: 170, East: 190}} {
		for _, n := range []int{0, 1, 1500} {
			lats, lons := []float64{math.NaN(), 1e30}, []float64{0, 1e30}
			for range n {
				lats = append(lats, math.Round(region.South+r.Float64()*(region.North-region.South)))
				lons = append(lons, math.Round(region.West+r.Float64()*(region.East-region.West)))
			}
			index := IndexPoints(lats, lons)
			for range 60 {
				lat, lon := r.Float64()*180-90, r.Float64()*720-360
				if got, want := index.Nearest(lat, lon, make([]Neighbour, 3)), byGap(lat, lon, lats, lons)[:min(n, 3)]; !slices.Equal(got, want) {
					t.Fatalf("%v, %v in %+v: got %v, want %v", lat, lon, region, got, want)
				}
			}
		}
	}
}

func TestProductFindsWhatTryingAllDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	rows, columns := []float64{80, 61, 40, 5, -30}, []float64{340, 355, 10, 31}
	p := &Product{NewLine(rows, earth.Latitude), NewLine(columns, earth.Longitude), len(columns)}
	var lats, lons []float64
	for _, lat := range rows {
		lats, lons = append(lats, slices.Repeat([]float64{lat}, len(columns))...), append(lons, columns...)
	}
	for range 2000 {
		lat, lon := r.Float64()*180-90, r.Float64()*360-180
		if got, want := p.Nearest(lat, lon, nil)[0], byGap(lat, lon, lats, lons)[0]; got.Cell != want.Cell {
			t.Fatalf("%v, %v: got %v, want %v", lat, lon, got, want)
		}
	}
}

func TestCellsOfAnAxis(t *testing.T) {
	for _, c := range []struct{ got, want []Interval }{
		{Midpoints([]float64{90, 0, -90}, earth.Latitude), []Interval{{45, 90}, {-45, 45}, {-90, -45}}},
		{Midpoints([]float64{-50, 0, 50}, earth.Latitude), []Interval{{-90, -25}, {-25, 25}, {25, 90}}},
		{Midpoints([]float64{0, 120, 240, 360}, earth.Longitude), []Interval{{-60, 60}, {60, 180}, {180, 300}, {360, 360}}},
		{Midpoints([]float64{0, 10, 350}, earth.Longitude), []Interval{{355, 365}, {365, 375}, {345, 355}}},
		{Bounded([]float64{0, 1}, []float64{359.5, 0.5, 1.5, 0.5}, earth.Longitude), []Interval{{-0.5, 0.5}, {0.5, 1.5}}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("got %v, want %v", c.got, c.want)
		}
	}
}

func TestAreaOfAnOctant(t *testing.T) {
	got := Area([]Vector{At(0, 135), At(90, 0), At(0, -135), At(0, -135), At(math.NaN(), 0)})
	if want := math.Pi / 2 * earth.Radius * earth.Radius; math.Abs(got/want-1) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkIndex(b *testing.B) {
	const rows, columns = 1021, 1442
	lats, lons := make([]float32, rows*columns), make([]float32, rows*columns)
	for cell := range lats {
		j, i := float64(cell/columns)/rows, float64(cell%columns)/columns
		lats[cell], lons[cell] = float32(-78+165*j+3*math.Pow(j, 4)*math.Sin(4*math.Pi*i)), float32(earth.Wrap(73+360*i+25*j*j*j*math.Sin(2*math.Pi*i)))
	}
	var index *Index
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			index = IndexPoints(lats, lons)
		}
	})
	b.Run("find", func(b *testing.B) {
		r, found := rand.New(rand.NewPCG(1, 1)), make([]Neighbour, 1)
		for b.Loop() {
			index.Nearest(r.Float64()*150-70, r.Float64()*360, found)
		}
	})
}
