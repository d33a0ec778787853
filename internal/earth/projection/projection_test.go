package projection

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

type sample struct {
	Name, Units string
	Mapping     map[string]any
	Points      [][]float64 // x and y, then the latitude and the longitude if there is one
}

func attrsOf(mapping map[string]any) (attrs types.Attrs) {
	for name, value := range mapping {
		if number, ok := value.(float64); ok {
			value = []float64{number}
		}
		attrs = append(attrs, types.Attr{Name: name, Value: value})
	}
	return attrs
}

func eachSample(t *testing.T, test func(*testing.T, sample, *Projection)) {
	text, err := os.ReadFile("testdata/places.json")
	var samples []sample
	if err == nil {
		err = json.Unmarshal(text, &samples)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range samples {
		t.Run(s.Name, func(t *testing.T) {
			p, err := New(attrsOf(s.Mapping), s.Units)
			if err != nil {
				t.Fatal(err)
			}
			test(t, s, p)
		})
	}
}

func TestPlacesAreThoseOfPROJ(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, p *Projection) {
		for _, point := range s.Points {
			lat, lon := p.Place(point[0], point[1])
			if len(point) == 2 {
				if !math.IsNaN(lat) || !math.IsNaN(lon) {
					t.Errorf("%v is off the Earth, not at %v, %v", point, lat, lon)
				}
			} else if metres := sphere.Metres(sphere.At(lat, lon).Gap(sphere.At(point[2], point[3]))); !(metres < 0.01) {
				t.Errorf("%v is put at %v, %v: %v m away", point, lat, lon, metres)
			}
		}
	})
}

func TestBoundsHoldEveryCell(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, p *Projection) {
		g, reach := &Grid{Projection: p}, 0.0
		for _, point := range s.Points {
			reach = max(reach, math.Abs(point[0]), math.Abs(point[1]))
		}
		for i := range 96 {
			g.X, g.Y = append(g.X, reach*float64(i-45)/40), append(g.Y, reach*float64(51-i)/40)
		}
		for _, side := range []int{12, 96} {
			for tile := range 96 / side * 96 / side {
				row, column := tile/(96/side)*side, tile%(96/side)*side
				b := g.Bounds(grid.Range{Lo: row, Hi: row + side}, grid.Range{Lo: column, Hi: column + side})
				for i := range side * side {
					if lat, lon := g.Place(g.X[column+i%side], g.Y[row+i/side]); lat < b.South || lat > b.North || lon < b.West || lon > b.East {
						t.Fatalf("the tile at %d, %d has %v, %v outside %+v", row, column, lat, lon, b)
					}
				}
			}
		}
	})
}

func TestBadMappingsAreNamed(t *testing.T) {
	mercator := map[string]any{"grid_mapping_name": "mercator", "longitude_of_projection_origin": 0.0, "standard_parallel": 0.0}
	for _, c := range []struct {
		mapping     map[string]any
		units, says string
		kind        error
	}{
		{map[string]any{"grid_mapping_name": "orthographic"}, "m", "orthographic", fault.ErrUnsupported},
		{map[string]any{"grid_mapping_name": "sinusoidal"}, "m", "longitude_of_central_meridian", fault.ErrCorrupt},
		{mercator, "furlongs", "furlongs", fault.ErrUnsupported},
	} {
		if _, err := New(attrsOf(c.mapping), c.units); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v: got %v", c.mapping, err)
		}
	}
}
