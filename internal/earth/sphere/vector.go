package sphere

import (
	"math"

	"github.com/ravelsql/ravel/internal/earth"
)

// Vector is a point in space, where the Earth is the unit sphere.
type Vector [3]float64

// At returns the point at a latitude and a longitude.
func At(lat, lon float64) Vector {
	sinLat, cosLat := math.Sincos(lat * earth.Degree)
	sinLon, cosLon := math.Sincos(lon * earth.Degree)
	return Vector{cosLat * cosLon, cosLat * sinLon, sinLat}
}

// Place returns the latitude and the longitude that v points to.
func (v Vector) Place() (lat, lon float64) {
	return math.Atan2(v[2], math.Hypot(v[0], v[1])) / earth.Degree, math.Atan2(v[1], v[0]) / earth.Degree
}

// Plus returns v + k·w.
func (v Vector) Plus(k float64, w Vector) Vector {
	return Vector{v[0] + k*w[0], v[1] + k*w[1], v[2] + k*w[2]}
}

// Dot returns the scalar product.
func (v Vector) Dot(w Vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

// Cross returns the vector product.
func (v Vector) Cross(w Vector) Vector {
	return Vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// Unit returns the point on the sphere that v points to.
func (v Vector) Unit() Vector { return Vector{}.Plus(1/math.Sqrt(v.Dot(v)), v) }

// Gap returns the square of the straight distance to w, which orders points as the distance on the sphere does.
func (v Vector) Gap(w Vector) float64 {
	d := v.Plus(-1, w)
	return d.Dot(d)
}

// Metres returns the distance along the Earth for a Gap.
func Metres(gap float64) float64 { return 2 * earth.Radius * math.Asin(min(math.Sqrt(gap)/2, 1)) }

// Area returns the square metres within great circles between corners. Corners that are
// NaN or repeated, as in a mesh whose cells have different numbers of them, add nothing.
func Area(corners []Vector) float64 {
	a, b, half := corners[0], corners[0], 0.0
	for _, c := range corners[1:] {
		if !math.IsNaN(c[0]) {
			half += math.Atan2(a.Dot(b.Plus(-1, a).Cross(c.Plus(-1, a))), 1+a.Dot(b)+b.Dot(c)+c.Dot(a))
			b = c
		}
	}
	return 2 * math.Abs(half) * earth.Radius * earth.Radius
}

// Corners returns the corners of a curvilinear grid's row, on its side towards row-1: one more than it has cells.
// Each is the middle of the four centres around it, and the grid is continued past its rim.
func Corners(dst []Vector, row, rows, columns int, centre func(row, column int) Vector) []Vector {
	between := func(i, n int, at func(int) Vector) Vector { // twice the point between i-1 and i
		switch i {
		case 0:
			return Vector{}.Plus(3, at(0)).Plus(-1, at(1))
		case n:
			return Vector{}.Plus(3, at(n-1)).Plus(-1, at(n-2))
		default:
			return at(i-1).Plus(1, at(i))
		}
	}
	middles := make([]Vector, columns)
	for column := range middles {
		middles[column] = between(row, rows, func(row int) Vector { return centre(row, column) })
	}
	dst = dst[:0]
	for column := range columns + 1 {
		dst = append(dst, between(column, columns, func(column int) Vector { return middles[column] }).Unit())
	}
	return dst
}
