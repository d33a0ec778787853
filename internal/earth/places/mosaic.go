package places

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Mosaic searches the grids of a set. Those that are parts of one lattice, as tiles are, count as one.
type Mosaic struct {
	tiles []tile
}

type tile struct {
	*Grid
	lattice projection.Grid // with no Projection if it is in degrees, and no axes if it is none
	finder  Finder
}

// NewMosaic reads the grids' axes.
func NewMosaic(ctx context.Context, grids []*Grid) (*Mosaic, error) {
	m := new(Mosaic)
	for _, g := range grids {
		lattice, err := g.lattice(ctx)
		if err != nil {
			return nil, err
		}
		finder, err := g.Finder(ctx)
		if err != nil {
			return nil, err
		}
		m.tiles = append(m.tiles, tile{g, lattice, finder})
	}
	return m, nil
}

func (g *Grid) lattice(ctx context.Context) (lattice projection.Grid, err error) {
	if computed, ok := g.Lat.Cells.(*Computed); ok {
		projected, err := computed.Grid(ctx, g.state.Session)
		if err != nil {
			return lattice, err
		}
		return *projected, nil
	}
	if g.OnAxes() {
		lattice.Y, lattice.X, err = g.Degrees(ctx)
	}
	return lattice, err
}

// Finder returns that of one of the grids, which finds nothing where another part of its lattice is nearer.
func (m *Mosaic) Finder(g *Grid) Finder {
	own := m.tiles[slices.IndexFunc(m.tiles, func(t tile) bool { return t.Grid == g })]
	part := tileFinder{Finder: own.finder}
	for _, other := range m.tiles {
		if other.Grid != g && isOneLattice(own.lattice, other.lattice) {
			part.others = append(part.others, other.finder)
		}
	}
	return part
}

type tileFinder struct {
	Finder
	others []Finder
}

func (f tileFinder) Nearest(lat, lon float64, found []sphere.Neighbour) []sphere.Neighbour {
	const slack = 3 // metres, by which two copies of a cell can differ in single precision
	if found = f.Finder.Nearest(lat, lon, found); len(found) == 0 {
		return found
	}
	for _, other := range f.others {
		if nearer := other.Nearest(lat, lon, make([]sphere.Neighbour, 1)); len(nearer) > 0 && sphere.Metres(nearer[0].Gap)+slack < sphere.Metres(found[0].Gap) {
			return nil
		}
	}
	return found
}

func isOneLattice(a, b projection.Grid) bool {
	if (a.Projection == nil) != (b.Projection == nil) || !isInStep(a.Y, b.Y) || !isInStep(a.X, b.X) {
		return false
	}
	if a.Projection == nil {
		return true
	}
	x, y := a.X[len(a.X)/2], a.Y[len(a.Y)/2]
	lat, lon := a.Place(x, y)
	otherLat, otherLon := b.Place(x, y)
	return lat == otherLat && lon == otherLon
}

// isInStep reports whether an axis begins and goes on at whole steps of another.
func isInStep(a, b []float64) bool {
	if len(a) < 2 || len(b) < 2 {
		return false
	}
	const tolerance = 0.05
	step := (a[len(a)-1] - a[0]) / float64(len(a)-1)
	start, length := (b[0]-a[0])/step, (b[len(b)-1]-b[0])/step
	return math.Abs(start-math.Round(start)) < tolerance && math.Abs(math.Abs(length)-float64(len(b)-1)) < tolerance
}
