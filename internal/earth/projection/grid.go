package projection

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/earth"
)

// Grid is the cells at every pair of values of two axes.
type Grid struct {
	*Projection
	Y, X []float64
}

// Bounds returns a box that holds the places of a tile's cells, mostly from its rim alone:
// a latitude or a longitude has no extreme inside a tile, unless a pole or the Earth's edge is there.
func (g *Grid) Bounds(rows, columns grid.Range) earth.Bounds {
	bounds, off, rim := earth.Nowhere(), 0, 0
	visit := func(row, column int) {
		lat, lon := g.Place(g.X[column], g.Y[row])
		bounds.Add(lat, lon)
		if rim++; math.IsNaN(lat) {
			off++
		}
	}
	for row := rows.Lo; row < rows.Hi; row++ {
		step := max(columns.Len()-1, 1)
		if row == rows.Lo || row == rows.Hi-1 {
			step = 1
		}
		for column := columns.Lo; column < columns.Hi; column += step {
			visit(row, column)
		}
	}
	plain := ordered(g.Y[rows.Lo:rows.Hi]) && ordered(g.X[columns.Lo:columns.Hi]) // or the rim is not around the rest
	switch {
	case plain && off == 0 && bounds.East-bounds.West < 90:
		return bounds
	case plain && off == rim && !g.holdsOrigin(rows, columns):
		return bounds
	case rows.Len() > 16 && columns.Len() > 16:
		down, across := (rows.Lo+rows.Hi)/2, (columns.Lo+columns.Hi)/2
		for _, half := range [...]grid.Range{{Lo: rows.Lo, Hi: down}, {Lo: down, Hi: rows.Hi}} {
			for _, other := range [...]grid.Range{{Lo: columns.Lo, Hi: across}, {Lo: across, Hi: columns.Hi}} {
				if quarter := g.Bounds(half, other); !quarter.Empty() {
					bounds.Add(quarter.South, quarter.West)
					bounds.Add(quarter.North, quarter.East)
				}
			}
		}
		return bounds
	}
	for row := rows.Lo + 1; row < rows.Hi-1; row++ {
		for column := columns.Lo + 1; column < columns.Hi-1; column++ {
			visit(row, column)
		}
	}
	return bounds
}

// holdsOrigin reports whether the whole Earth could lie within a tile's rim.
func (g *Grid) holdsOrigin(rows, columns grid.Range) bool {
	return (g.Y[rows.Lo]-g.northing)*(g.Y[rows.Hi-1]-g.northing) <= 0 && (g.X[columns.Lo]-g.easting)*(g.X[columns.Hi-1]-g.easting) <= 0
}

func ordered(values []float64) bool {
	rising := values[len(values)-1] > values[0]
	for i := 1; i < len(values); i++ {
		if step := values[i] - values[i-1]; math.IsNaN(step) || step > 0 != rising {
			return false
		}
	}
	return true
}
