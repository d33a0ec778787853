// Package earth knows latitudes and longitudes: which columns hold them, and how
// longitudes go round. Its subpackages know no SQL either.
package earth

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// Radius is the mean radius of the Earth, in metres.
	Radius = 6_371_008.8
	// Degree is one degree, in radians.
	Degree = math.Pi / 180
)

// Role is what a column says of a place.
type Role uint8

// The roles.
const (
	Neither Role = iota
	Latitude
	Longitude
)

func (r Role) String() string { return [...]string{"neither", "latitude", "longitude"}[r] }

// Attrs returns the attributes that mark a column as having the role.
func (r Role) Attrs() types.Attrs {
	units := [...]string{Latitude: "degrees_north", Longitude: "degrees_east"}[r]
	return types.Attrs{{Name: "standard_name", Value: r.String()}, {Name: "units", Value: units}}
}

// RoleOf knows a column by its units, standard_name or axis, and else by its name.
// The axes of a rotated grid have no role, since they are not the Earth's.
func RoleOf(name string, attrs types.Attrs) Role {
	units, standard := strings.ToLower(attrs.Text("units")), attrs.Text("standard_name")
	bearing, inDegrees := strings.CutPrefix(units, "degree")
	bearing = strings.TrimLeft(strings.TrimPrefix(bearing, "s"), "_ ")
	switch {
	case strings.HasPrefix(standard, "grid_"):
		return Neither
	case standard == "latitude" || inDegrees && (bearing == "north" || bearing == "n"):
		return Latitude
	case standard == "longitude" || inDegrees && (bearing == "east" || bearing == "e"):
		return Longitude
	case standard != "" || units != "" && units != "deg" && !inDegrees && !InRadians(attrs):
		return Neither
	case inDegrees && attrs.Text("axis") == "Y" && name != "rlat":
		return Latitude
	case inDegrees && attrs.Text("axis") == "X" && name != "rlon":
		return Longitude
	default:
		return roleOfName(strings.ToLower(name))
	}
}

// Find returns which columns are the latitude and the longitude, or -1. Of lat_error and lat it takes the one named by a single word.
func Find(columns []types.Field) (lat, lon int) {
	found := [...]int{-1, -1, -1} // by role
	isPhrase := func(i int) bool { return strings.ContainsAny(columns[i].Name, "_ ") }
	for i, column := range columns {
		if role := RoleOf(column.Name, column.Attrs); column.Type.IsNumeric() && (found[role] < 0 || isPhrase(found[role]) && !isPhrase(i)) {
			found[role] = i
		}
	}
	return found[Latitude], found[Longitude]
}

func roleOfName(name string) Role {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(spellings ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(spellings, word) })
	}
	switch {
	case has("bnds", "bounds", "vertices", "index"):
		return Neither
	case has("lat", "lats", "latitude", "xlat"):
		return Latitude
	case has("lon", "lons", "lng", "longitude", "xlong") || name == "long":
		return Longitude
	default:
		return Neither
	}
}

// InRadians reports whether an angle is in radians, as the places of many unstructured grids are.
func InRadians(attrs types.Attrs) bool {
	return slices.Contains([]string{"rad", "radian", "radians"}, strings.ToLower(attrs.Text("units")))
}

// Degrees returns angles that have some attributes, in a slice that must not be changed.
func Degrees(angles *vec.Vector, attrs types.Attrs) []float64 {
	numbers := vec.Doubles(angles, nil)
	if InRadians(attrs) {
		numbers = slices.Clone(numbers)
		for i := range numbers {
			numbers[i] /= Degree
		}
	}
	return numbers
}

// Wrap brings a longitude into the range from -180 up to 180. One that is in it is not rounded.
func Wrap(lon float64) float64 { return From(-180, lon) }

// From brings a longitude into the turn that starts at west.
func From(west, lon float64) float64 {
	if lon >= west && lon < west+360 {
		return lon
	}
	if lon -= 360 * math.Floor((lon-west)/360); lon < west || lon >= west+360 { // by rounding
		return west
	}
	return lon
}

// Between reports whether a longitude is met on the way east from one bound to the other, both included.
func Between(lon, west, east float64) bool {
	return east-west >= 360 || From(west, lon) <= From(west, east)
}

// Bounds is a box of latitudes and longitudes.
type Bounds struct{ South, North, West, East float64 }

// Nowhere returns the bounds of no point.
func Nowhere() Bounds { return Bounds{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)} }

// Empty reports whether the bounds hold no point.
func (b Bounds) Empty() bool { return b.South > b.North }

// Add makes the bounds hold a point, unless it is NaN.
func (b *Bounds) Add(lat, lon float64) {
	if lat < b.South {
		b.South = lat
	}
	if lat > b.North {
		b.North = lat
	}
	if lon < b.West {
		b.West = lon
	}
	if lon > b.East {
		b.East = lon
	}
}
