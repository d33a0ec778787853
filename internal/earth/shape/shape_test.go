package shape

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

const (
	holed    = "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (2 2, 6 2, 2 6, 2 2))"
	bowTie   = "POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))"
	overlap  = "MULTIPOLYGON (((0 0, 2 0, 2 2, 0 2, 0 0)), ((1 1, 3 1, 3 3, 1 3, 1 1)))"
	dateLine = "MULTIPOLYGON (((170 0, 180 0, 180 5, 170 5, 170 0)), ((-180 0, -175 0, -175 5, -180 5, -180 0)))"
	polarCap = "POLYGON ((-180 -90, 180 -90, 180 -80, -180 -80, -180 -90))"
	sliver   = "POLYGON ((0 0, 5 5, 2 2, 0 0))"
)

func shapeOf(t *testing.T, text string) *Shape {
	g, err := geometry.ParseWKT(text)
	if err != nil {
		t.Fatal(err)
	}
	return Prepare(&g)
}

func TestLocate(t *testing.T) {
	for _, c := range []struct {
		text string
		x, y float64
		want Location
	}{
		{holed, 1, 1, Inside}, {holed, 3, 3, Outside}, {holed, 4, 4, Boundary}, {holed, 5, 0, Boundary}, {holed, 10, 10, Boundary},
		{holed, 1, 2, Inside}, {holed, 361, 6, Inside}, {holed, math.NaN(), 1, Outside}, {bowTie, 1, 2, Inside}, {bowTie, 3, 2, Inside},
		{bowTie, 2, 1, Outside}, {overlap, 1.5, 1.5, Inside}, {dateLine, 182, 1, Inside}, {dateLine, 186, 1, Outside},
		{dateLine, -185, 1, Inside}, {polarCap, 300, -85, Inside}, {polarCap, 0, -90, Boundary}, {sliver, 1, 1, Boundary},
		{"POLYGON ((0 0, 4 0, 0 4))", 1, 1, Inside}, {"POLYGON ((0 0, 4e5 0, 0 4e5))", -1, 1, Outside},
		{"LINESTRING (0 0, 2 2, 4 0)", 2, 2, Inside}, {"LINESTRING (0 0, 2 2, 4 0)", 4, 0, Boundary}, {"LINESTRING (0 0, 2 2, 4 0)", 2, 1, Outside},
		{"POINT (1 2)", 1, 2, Inside}, {"POLYGON EMPTY", 0, 0, Outside},
	} {
		if got := shapeOf(t, c.text).Locate(c.x, c.y); got != c.want {
			t.Errorf("%v, %v in %s: got %d, want %d", c.x, c.y, c.text, got, c.want)
		}
	}
}

// tangle has corners on whole degrees, so that many cells fall on its edges.
func tangle(r *rand.Rand) *Shape {
	g, west := geometry.Geometry{Kind: geometry.Polygon, Paths: make([][]geometry.XY, 1+r.IntN(2))}, float64(r.IntN(4)*110-180)
	for i := range g.Paths {
		for range 3 + r.IntN(8) {
			g.Paths[i] = append(g.Paths[i], geometry.XY{X: west + float64(r.IntN(80)), Y: float64(r.IntN(12))})
		}
		g.Paths[i] = append(g.Paths[i], g.Paths[i][0])
	}
	return Prepare(&g)
}

func TestScanIsLocateAtEachColumn(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 150 {
		s, lons := tangle(r), make([]float64, 361)
		for i := range lons {
			lons[i] = [...]float64{float64(i), float64(180 - i), float64((i+250)%360 - 180), float64(r.IntN(360))}[round%4]
		}
		for lat := -1.0; lat < 13; lat += 0.5 {
			least, flags := Boundary+Location(r.IntN(2)), make([]uint8, len(lons))
			for i, lon := range lons {
				if s.Locate(lon, lat) >= least {
					flags[i] = 1
				}
			}
			if got, want := s.Scan(lat, NewColumns(lons), least), grid.Runs(nil, flags); !slices.Equal(got, want) {
				t.Fatalf("round %d at %v: got %v, want %v", round, lat, got, want)
			}
		}
	}
}

// covered returns the area that a shape covers of a grid from 0 to 360 whose first column straddles Greenwich.
func covered(s *Shape) (area float64) {
	const step = 1.5
	var columns []sphere.Interval
	for lon := 0.0; lon < 360; lon += step {
		columns = append(columns, sphere.Interval{Lo: lon - step/2, Hi: lon + step/2})
	}
	coverer := s.NewCoverer(columns)
	for lat := -90.0; lat < 90; lat += step {
		for _, stretch := range coverer.Row(sphere.Interval{Lo: lat, Hi: lat + step}) {
			area += stretch.Share * float64(stretch.Hi-stretch.Lo) * step * step
		}
	}
	return area
}

func TestCoverageAddsUpToTheArea(t *testing.T) {
	for text, want := range map[string]float64{holed: 92, bowTie: 8, overlap: 7, dateLine: 75, polarCap: 3600, sliver: 0, "POINT (1 1)": 0} {
		if got := covered(shapeOf(t, text)); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s covers %v, want %v", text, got, want)
		}
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		s, sampled := tangle(r), 0.0
		for i := range 800 * 120 {
			if s.Locate(s.West+(float64(i%800)+r.Float64())/10, (float64(i/800)+r.Float64())/10) == Inside {
				sampled += 0.01
			}
		}
		if got := covered(s); math.Abs(got-sampled) > 1 {
			t.Errorf("a tangle covers %v, but sampling finds %v", got, sampled)
		}
	}
}

func FuzzGeometry(f *testing.F) {
	for _, text := range []string{holed, bowTie, dateLine, "GEOMETRYCOLLECTION (POINT (1 2), MULTIPOINT ((1 2)))"} {
		g, _ := geometry.ParseWKT(text)
		f.Add(text)
		f.Add(g.WKB())
	}
	f.Fuzz(func(t *testing.T, input string) {
		g, err := geometry.ParseWKT(input)
		if err != nil {
			if g, err = geometry.ParseWKB(input); err != nil {
				return
			}
		}
		if again, err := geometry.ParseWKB(g.WKB()); err != nil || again.String() != g.String() {
			t.Fatalf("%s came back as %s, %v", &g, &again, err)
		}
		s := Prepare(&g)
		s.Scan(1, NewColumns([]float64{0, 1, 2}), Inside)
		covered(s)
	})
}
