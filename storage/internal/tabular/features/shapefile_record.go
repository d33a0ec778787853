package features

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/shape"
)

var errRecord = errors.New("its record is damaged")

// decodeRecord reads a shape. All numbers are little-endian, and heights and measures follow what is read here.
//
//	point       type x y
//	multipoint  type box[4] points        (x y)…
//	others      type box[4] parts points  first point of each part…  (x y)…
func decodeRecord(record []byte) (*geometry.Geometry, error) {
	const point, polyline, polygon, multipoint, afterBox = 1, 3, 5, 8, 36
	if len(record) < 4 {
		return nil, errRecord
	}
	count := func(at int) int {
		if at+4 > len(record) {
			return len(record) // more than there is room for
		}
		return int(min(binary.LittleEndian.Uint32(record[at:]), uint32(len(record))))
	}
	switch code := binary.LittleEndian.Uint32(record); {
	case code == 0:
		return nil, nil
	case code < 30 && code%10 == point:
		places, err := placesAt(record, 4, 1)
		return &geometry.Geometry{Kind: geometry.Point, Paths: [][]geometry.XY{places}}, err
	case code < 30 && code%10 == multipoint:
		places, err := placesAt(record, afterBox+4, count(afterBox))
		g := &geometry.Geometry{Kind: geometry.MultiPoint}
		for _, p := range places {
			g.Parts = append(g.Parts, geometry.NewPoint(p.X, p.Y))
		}
		return g, err
	case code < 30 && (code%10 == polyline || code%10 == polygon):
		parts := count(afterBox)
		places, err := placesAt(record, afterBox+8+4*parts, count(afterBox+4))
		if err != nil {
			return nil, err
		}
		paths := make([]geometry.Geometry, parts)
		for i := parts - 1; i >= 0; i-- {
			first := count(afterBox + 8 + 4*i)
			if first >= len(places) {
				return nil, errRecord
			}
			paths[i], places = geometry.Geometry{Kind: geometry.LineString, Paths: [][]geometry.XY{places[first:]}}, places[:first]
		}
		if code%10 == polyline {
			return oneOrMany(geometry.MultiLineString, paths), nil
		}
		return assemble(paths)
	default:
		return nil, fmt.Errorf("the shape type %d is not supported", code)
	}
}

func placesAt(record []byte, at, n int) ([]geometry.XY, error) {
	if int64(at)+16*int64(n) > int64(len(record)) {
		return nil, errRecord
	}
	number := func(at int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(record[at:])) }
	places := make([]geometry.XY, n)
	for i := range places {
		places[i] = geometry.XY{X: number(at + 16*i), Y: number(at + 16*i + 8)}
	}
	return places, nil
}

func oneOrMany(kind geometry.Kind, parts []geometry.Geometry) *geometry.Geometry {
	if len(parts) == 1 {
		return &parts[0]
	}
	return &geometry.Geometry{Kind: kind, Parts: parts}
}

// ring is a polygon of one ring, until it is given its holes.
type ring struct {
	*geometry.Geometry
	bounds earth.Bounds
	area   float64 // positive if it runs clockwise
	shape  *shape.Shape
}

// assemble makes polygons of rings. One that runs anticlockwise is a hole in the smallest
// clockwise ring around it, or if there is none, was meant as a polygon of its own.
func assemble(paths []geometry.Geometry) (*geometry.Geometry, error) {
	var outer, inner []*ring
	for i := range paths {
		paths[i].Kind = geometry.Polygon
		if err := paths[i].Mend(); err != nil {
			return nil, err
		}
		r := &ring{Geometry: &paths[i], bounds: shape.BoundsOf(&paths[i])}
		for j, p := range r.Paths[0][1:] {
			r.area += (p.X - r.Paths[0][j].X) * (p.Y + r.Paths[0][j].Y)
		}
		if r.area >= 0 {
			outer = append(outer, r)
		} else {
			inner = append(inner, r)
		}
	}
	if len(outer) == 0 && len(inner) > 1 { // all are wound the other way
		whole := &geometry.Geometry{Kind: geometry.Polygon}
		for _, r := range inner {
			whole.Paths = append(whole.Paths, r.Paths[0])
		}
		return whole, nil
	}
	var polygons []geometry.Geometry
	for _, hole := range inner {
		var home *ring
		for _, r := range outer {
			if (home == nil || r.area < home.area) && r.holds(hole) {
				home = r
			}
		}
		if home == nil {
			polygons = append(polygons, *hole.Geometry)
		} else {
			home.Paths = append(home.Paths, hole.Paths[0])
		}
	}
	for _, r := range outer {
		polygons = append(polygons, *r.Geometry)
	}
	return oneOrMany(geometry.MultiPolygon, polygons), nil
}

func (r *ring) holds(other *ring) bool {
	if a, b := r.bounds, other.bounds; b.West < a.West || b.East > a.East || b.South < a.South || b.North > a.North {
		return false
	}
	if r.shape == nil {
		r.shape = shape.Prepare(r.Geometry)
	}
	for _, p := range other.Paths[0] {
		if location := r.shape.Locate(p.X, p.Y); location != shape.Boundary {
			return location == shape.Inside
		}
	}
	return true
}
