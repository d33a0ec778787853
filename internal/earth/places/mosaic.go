package places

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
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
	beside  map[position]bool // along its other dimensions, if it is on a lattice
}

type position struct {
	dim   string
	value types.Value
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
		own := tile{Grid: g, lattice: lattice, finder: finder}
		if lattice.X != nil {
			if own.beside, err = g.otherPositions(ctx); err != nil {
				return nil, err
			}
		}
		m.tiles = append(m.tiles, own)
	}
	return m, nil
}

func (g *Grid) otherPositions(ctx context.Context) (map[position]bool, error) {
	positions := map[position]bool{}
	for _, dim := range g.Dataset.Tables[0].Dims {
		switch {
		case slices.Contains(g.Dims, dim):
		case dim.Column.Axis == nil:
			positions[position{dim.Name, types.IntValue(int64(dim.Len))}] = true
		default:
			values, err := g.state.Session.Axis(ctx, dim.Column)
			if err != nil {
				return nil, err
			}
			for i := range values.Len() {
				positions[position{dim.Name, values.Value(i)}] = true
			}
		}
	}
	return positions, nil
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

// Finder returns that of one of the grids, which finds nothing where another part of its lattice is nearer, at all of its times.
func (m *Mosaic) Finder(g *Grid) Finder {
	own := m.tiles[slices.IndexFunc(m.tiles, func(t tile) bool { return t.Grid == g })]
	part := tileFinder{tile: own}
	for _, other := range m.tiles {
		if other.Grid != g && isOneLattice(own.lattice, other.lattice) && other.covers(own) {
			part.others = append(part.others, other)
		}
	}
	return part
}

type tileFinder struct {
	tile
	others []tile
}

func (f tileFinder) Nearest(lat, lon float64, found []sphere.Neighbour) []sphere.Neighbour {
	if found = f.finder.Nearest(lat, lon, found); len(found) == 0 {
		return found
	}
	for _, other := range f.others {
		nearer := other.finder.Nearest(lat, lon, make([]sphere.Neighbour, 1))
		if len(nearer) > 0 && nearer[0].Gap < found[0].Gap && !f.isSameCell(found[0].Cell, other, nearer[0].Cell) {
			return nil
		}
	}
	return found
}

// isSameCell is for tiles that overlap, whose copies of a coordinate may differ by a rounding.
func (t tile) isSameCell(cell int, other tile, otherCell int) bool {
	own, others := t.lattice, other.lattice
	rows := (own.Y[cell/len(own.X)] - others.Y[otherCell/len(others.X)]) / stepOf(own.Y)
	columns := own.X[cell%len(own.X)] - others.X[otherCell%len(others.X)]
	if own.Projection == nil {
		columns = earth.Wrap(columns)
	}
	return math.Abs(rows) < 0.5 && math.Abs(columns/stepOf(own.X)) < 0.5
}

// covers reports whether a tile has all of another's times, levels and columns of the path.
func (t tile) covers(other tile) bool {
	for position := range other.beside {
		if !t.beside[position] {
			return false
		}
	}
	return true
}

func stepOf(axis []float64) float64 { return (axis[len(axis)-1] - axis[0]) / float64(len(axis)-1) }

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
	step := stepOf(a)
	start, length := (b[0]-a[0])/step, (b[len(b)-1]-b[0])/step
	return math.Abs(start-math.Round(start)) < tolerance && math.Abs(math.Abs(length)-float64(len(b)-1)) < tolerance
}
