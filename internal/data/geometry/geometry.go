// Package geometry has the values of the type GEOMETRY: points, lines and polygons, and their encodings.
package geometry

import (
	"errors"
	"iter"
	"math"
)

// Kind is a type of geometry, numbered as in WKB.
type Kind uint32

// The kinds.
const (
	Point Kind = iota + 1
	LineString
	Polygon
	MultiPoint
	MultiLineString
	MultiPolygon
	Collection
)

var kindNames = [...]string{"", "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"}

// String returns the kind's name in GeoJSON.
func (k Kind) String() string { return kindNames[k] }

// Member returns the kind of the parts of a MultiPoint, a MultiLineString or a MultiPolygon.
func (k Kind) Member() Kind { return k - MultiPoint + Point }

// XY is a longitude and a latitude.
type XY struct{ X, Y float64 }

// Geometry is a shape. One with no paths and no parts is empty.
type Geometry struct {
	Kind Kind
	// Paths holds a Point's place, a LineString's vertices or a Polygon's rings.
	Paths [][]XY
	// Parts holds the members of the other kinds.
	Parts []Geometry
}

// NewPoint returns the point at a place.
func NewPoint(x, y float64) Geometry { return Geometry{Kind: Point, Paths: [][]XY{{{x, y}}}} }

// NewBox returns the rectangle between two corners.
func NewBox(x0, y0, x1, y1 float64) Geometry {
	return Geometry{Kind: Polygon, Paths: [][]XY{{{x0, y0}, {x0, y1}, {x1, y1}, {x1, y0}, {x0, y0}}}}
}

// Simple yields the points, lines and polygons that g is made of.
func (g *Geometry) Simple() iter.Seq[*Geometry] {
	return func(yield func(*Geometry) bool) { g.walk(yield) }
}

func (g *Geometry) walk(yield func(*Geometry) bool) bool {
	for i := range g.Parts {
		if !g.Parts[i].walk(yield) {
			return false
		}
	}
	return len(g.Paths) == 0 || yield(g)
}

// Mend closes the rings that are left open, and refuses a shape that has no clear meaning.
func (g *Geometry) Mend() error {
	for part := range g.Simple() {
		for i, path := range part.Paths {
			for _, p := range path {
				if math.IsNaN(p.X - p.X + p.Y - p.Y) {
					return errors.New("a coordinate is not a finite number")
				}
			}
			if part.Kind == Polygon && len(path) > 0 && path[0] != path[len(path)-1] {
				part.Paths[i] = append(path[:len(path):len(path)], path[0])
			}
			switch n := len(part.Paths[i]); {
			case part.Kind == Polygon && n < 4:
				return errors.New("a ring has fewer than three corners")
			case part.Kind == LineString && n < 2:
				return errors.New("a line has fewer than two points")
			case part.Kind == Point && n != 1:
				return errors.New("a point does not have one place")
			}
		}
	}
	return nil
}
