// Package shape finds the points that a geometry holds, and the cells of a grid that it holds or
// covers, in the plane of longitude and latitude.
//
// A polygon holds a point if a ray from it crosses the polygon's rings an odd number of times, as
// in GEOS. So the direction of a ring does not matter, nor whether it crosses itself.
package shape

import (
	"iter"
	"math"
	"math/big"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/earth"
)

// Location is where a point lies with respect to a shape.
type Location uint8

// The locations, from the outside in.
const (
	Outside Location = iota
	Boundary
	Inside
)

// Shape is a geometry made ready for many questions. It is safe for concurrent use.
type Shape struct {
	earth.Bounds
	edges []edge
	// The edges that reach into each of some bands of latitude, in their order.
	bands      [][]int32
	bandHeight float64
	wraps      bool // it is in degrees, so a longitude may be a turn away
}

// edge is a side of a polygon or a piece of a line, from its lower end. A point is an edge of no length.
type edge struct {
	lo, hi geometry.XY
	part   int32
	kind   geometry.Kind
	// Whether lo and hi are the ends of a whole line.
	loEnds, hiEnds bool
}

// BoundsOf returns the box around g.
func BoundsOf(g *geometry.Geometry) earth.Bounds {
	bounds := earth.Nowhere()
	for part := range g.Simple() {
		for _, path := range part.Paths {
			for _, p := range path {
				bounds.Add(p.Y, p.X)
			}
		}
	}
	return bounds
}

// InDegrees reports whether a box could be one of longitudes and latitudes, in any convention.
func InDegrees(b earth.Bounds) bool {
	return b.Empty() || b.South >= -91 && b.North <= 91 && b.West >= -540 && b.East <= 720
}

// Prepare indexes a geometry's edges by latitude.
func Prepare(g *geometry.Geometry) *Shape {
	s := &Shape{Bounds: BoundsOf(g)}
	s.wraps = InDegrees(s.Bounds)
	var part int32
	var climb float64
	for simple := range g.Simple() {
		for _, path := range simple.Paths {
			open := simple.Kind == geometry.LineString && path[0] != path[len(path)-1]
			for i := min(1, len(path)-1); i < len(path); i++ {
				e := edge{path[max(i-1, 0)], path[i], part, simple.Kind, open && i == 1, open && i == len(path)-1}
				if e.lo.Y > e.hi.Y {
					e.lo, e.hi, e.loEnds, e.hiEnds = e.hi, e.lo, e.hiEnds, e.loEnds
				}
				s.edges, climb = append(s.edges, e), climb+e.hi.Y-e.lo.Y
			}
		}
		part++
	}
	// A band twice as high as the average edge keeps the index within a few times the edges.
	count := 1
	if share := (s.North - s.South) / climb; share > 0 && share <= 1 {
		count += int(share * float64(len(s.edges)) / 2)
	}
	s.bands, s.bandHeight = make([][]int32, count), (s.North-s.South)/float64(count)
	for i, e := range s.edges {
		for band := s.band(e.lo.Y); band <= s.band(e.hi.Y); band++ {
			s.bands[band] = append(s.bands[band], int32(i))
		}
	}
	return s
}

func (s *Shape) band(y float64) int {
	if len(s.bands) == 1 {
		return 0
	}
	return max(0, min(int((y-s.South)/s.bandHeight), len(s.bands)-1))
}

// meeting yields the edges that touch a line of latitude, part by part.
func (s *Shape) meeting(y float64) iter.Seq[*edge] {
	return func(yield func(*edge) bool) {
		for _, i := range s.bands[s.band(y)] {
			if e := &s.edges[i]; e.lo.Y <= y && y <= e.hi.Y && !yield(e) {
				return
			}
		}
	}
}

// turns returns the least and the greatest multiple of 360 that brings a range of longitudes to the shape.
func (s *Shape) turns(west, east float64) (first, last float64) {
	if !s.wraps || !(math.Abs(west) <= 720 && math.Abs(east) <= 720) {
		return 0, 0
	}
	const slack = 1e-9 // a turn too many does no harm
	return 360 * math.Ceil((s.West-east)/360-slack), 360 * math.Floor((s.East-west)/360+slack)
}

// Meets reports whether a box meets the one around the shape, in any convention.
func (s *Shape) Meets(b earth.Bounds) bool {
	if b.Empty() || s.Empty() || b.South > s.North || b.North < s.South {
		return false
	}
	if !s.wraps {
		return b.West <= s.East && b.East >= s.West
	}
	first, last := s.turns(b.West, b.East)
	return first <= last
}

// Locate finds a point, whose longitude may be in another convention than the shape's.
func (s *Shape) Locate(x, y float64) (location Location) {
	if !(y >= s.South && y <= s.North) {
		return Outside
	}
	for turn, last := s.turns(x, x); turn <= last; turn += 360 {
		location = max(location, s.locate(geometry.XY{X: x + turn, Y: y}))
	}
	return location
}

func (s *Shape) locate(p geometry.XY) (location Location) {
	if !(p.X >= s.West && p.X <= s.East) {
		return Outside
	}
	part, odd, on := int32(0), false, Outside
	endPart := func() {
		if odd && on == Outside {
			on = Inside
		}
		location, odd, on = max(location, on), false, Outside
	}
	for e := range s.meeting(p.Y) {
		if e.part != part {
			endPart()
			part = e.part
		}
		switch side := e.side(p); {
		case side < 0:
			odd = odd != (e.kind == geometry.Polygon && p.Y < e.hi.Y)
		case side > 0:
		case e.kind == geometry.Polygon || e.loEnds && p == e.lo || e.hiEnds && p == e.hi:
			on = Boundary
		case on == Outside:
			on = Inside
		}
	}
	endPart()
	return location
}

// side is negative if a point at one of the edge's latitudes is west of it, positive if east, and 0 if on it. It is exact.
func (e *edge) side(p geometry.XY) int {
	switch {
	case p.X < e.lo.X && p.X < e.hi.X:
		return -1
	case p.X > e.lo.X && p.X > e.hi.X:
		return 1
	case e.lo.Y == e.hi.Y || e.lo.X == e.hi.X:
		return 0
	}
	a, b := float64((p.X-e.lo.X)*(e.hi.Y-e.lo.Y)), float64((e.hi.X-e.lo.X)*(p.Y-e.lo.Y))
	if doubt := 1e-15 * (math.Abs(a) + math.Abs(b)); a-b > doubt {
		return 1
	} else if b-a > doubt {
		return -1
	}
	minus := func(x, y float64) *big.Rat {
		return new(big.Rat).Sub(new(big.Rat).SetFloat64(x), new(big.Rat).SetFloat64(y))
	}
	times := func(x, y *big.Rat) *big.Rat { return x.Mul(x, y) }
	return times(minus(p.X, e.lo.X), minus(e.hi.Y, e.lo.Y)).Cmp(times(minus(e.hi.X, e.lo.X), minus(p.Y, e.lo.Y)))
}

// at returns the longitude at which an edge that is not level meets a latitude.
func (e *edge) at(y float64) float64 {
	if y == e.hi.Y {
		return e.hi.X
	}
	return e.lo.X + float64((e.hi.X-e.lo.X)*((y-e.lo.Y)/(e.hi.Y-e.lo.Y)))
}
