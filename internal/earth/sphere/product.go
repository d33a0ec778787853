package sphere

import (
	"math"
	"sort"

	"github.com/ravelsql/ravel/internal/earth"
)

// Around returns the indexes of the values on both sides of x, and how far x is from each.
// Past an end of the line, the distance to that side is infinite. The line is not empty.
func (l *Line) Around(x float64) (below, above int, down, up float64) {
	first, last := l.Values[0], l.Values[len(l.Values)-1]
	if l.Periodic {
		x = earth.From(first, x)
	} else if l.role == earth.Longitude {
		x = earth.From((first+last)/2-180, x)
	}
	switch above = sort.SearchFloat64s(l.Values, x); {
	case above == 0:
		return 0, 0, math.Inf(1), first - x
	case above < len(l.Values):
		return above - 1, above, x - l.Values[above-1], l.Values[above] - x
	case l.Periodic:
		return above - 1, 0, x - last, first + 360 - x
	default:
		return above - 1, above - 1, x - last, math.Inf(1)
	}
}

// Nearest returns the index of the value that is closest to x, or the later of two, and its distance.
func (l *Line) Nearest(x float64) (i int, distance float64) {
	below, above, down, up := l.Around(x)
	if down < up {
		return below, down
	}
	return above, up
}

// Product is a grid of every latitude with every longitude. Its cells are numbered row by row.
type Product struct {
	Lats, Lons *Line
	Columns    int
}

// Nearest is as Index's, for the one nearest cell. That is always on the nearest meridian.
func (p *Product) Nearest(lat, lon float64, found []Neighbour) []Neighbour {
	if len(p.Lats.Values) == 0 || len(p.Lons.Values) == 0 {
		return nil
	}
	column, apart := p.Lons.Nearest(lon)
	sin, cos := math.Sincos(lat * earth.Degree)
	below, above, _, _ := p.Lats.Around(math.Atan2(sin, cos*math.Cos(apart*earth.Degree)) / earth.Degree)
	best, target := Neighbour{Gap: math.Inf(1)}, At(lat, 0)
	for _, row := range [...]int{above, below, 0, len(p.Lats.Values) - 1} {
		if gap := target.Gap(At(p.Lats.Values[row], apart)); gap < best.Gap {
			best = Neighbour{int(p.Lats.Positions[row])*p.Columns + int(p.Lons.Positions[column]), gap}
		}
	}
	return append(found[:0], best)
}
