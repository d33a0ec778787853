// Package geometry reads the description of a field's grid, and says where on Earth its points lie.
package geometry

import (
	"fmt"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth/projection"
)

// Kind is what a grid's dimensions are.
type Kind uint8

// The kinds.
const (
	Unstructured Kind = iota // points that the file does not place
	Reduced                  // points along parallels, each with its own number
	Regular                  // latitude by longitude
	Rotated                  // the same, about another pole
	Projected                // metres on a plane
)

// Grid is the points of a field, as rows of X that follow each other along Y.
type Grid struct {
	Kind   Kind
	Name   string // as ecCodes calls it
	Points int
	Y, X   Axis
	// Mapping is the CF grid mapping of a rotated or projected grid.
	Mapping types.Attrs
	// Order is how the stored values depart from rows.
	Order Order
	// WindsFollowGrid is set if the components of vectors are along x and y, not east and north.
	WindsFollowGrid bool
	// Unsupported is why the points cannot be placed.
	Unsupported error

	rows []row  // of a reduced grid
	mesh string // which unstructured grid it is
}

// Order is the scanning mode.
type Order uint8

// Its flags.
const (
	westward    Order = 0x80
	northward   Order = 0x40
	ByColumns   Order = 0x20
	Alternating Order = 0x10
	staggered   Order = 0x0e
)

// Key is the same for grids that have the same points, in any edition.
func (g *Grid) Key() string {
	return fmt.Sprint(g.Kind, g.Points, g.Y.Len, g.Y.ends(), g.Y.gaussian, g.X.Len, g.X.ends(), g.Mapping, g.Unsupported, g.rows, g.mesh)
}

// Axis is evenly spaced, or else some of the Gaussian latitudes.
type Axis struct {
	Len int
	// The ends are in whole parts of a degree where they can be, so that what lies between is rounded once.
	first, last, parts float64
	gaussian           int // the number of parallels between a pole and the equator
}

func (a Axis) ends() [2]float64 { return [2]float64{a.first / a.parts, a.last / a.parts} }

// At returns the coordinate of a position.
func (a Axis) At(i int) float64 {
	switch steps := float64(a.Len - 1); {
	case a.gaussian > 0:
		return gaussianLatitude(a.gaussian, int(a.first+math.Copysign(float64(i), a.last-a.first)))
	case steps == 0:
		return a.first / a.parts
	default:
		return (float64(a.first*steps) + float64(float64(i)*(a.last-a.first))) / (steps * a.parts)
	}
}

// definition is what the two editions say of a grid, in the same terms.
type definition struct {
	name                   string
	columns, rows          int64
	lengths                []int64 // of the rows of a reduced grid
	order                  Order
	flags                  int
	lat1, lon1, lat2, lon2 float64 // in parts
	parts                  float64 // of a degree
	gaussian               int64
	dx, dy                 float64 // in metres
	mapping                types.Attrs
}

func (d *definition) set(name string, value any) {
	if number, single := value.(float64); single {
		value = []float64{number}
	}
	d.mapping = append(d.mapping, types.Attr{Name: name, Value: value})
}

func (d *definition) sphere(radius float64) { d.set("earth_radius", radius) }

func (d *definition) spheroid(major, minor float64) {
	d.set("semi_major_axis", major)
	d.set("semi_minor_axis", minor)
}

func (d *definition) rotate(southLat, southLon, angle float64) error {
	if angle != 0 {
		return unsupported("a rotated grid that is also turned about its pole")
	}
	d.name = "rotated" + d.name[len("regular"):]
	d.set("grid_mapping_name", "rotated_latitude_longitude")
	d.set("grid_north_pole_latitude", -southLat)
	d.set("grid_north_pole_longitude", math.Remainder(southLon-180, 360))
	return nil
}

func (d *definition) mercator(trueAt float64) {
	d.name = "mercator"
	d.set("grid_mapping_name", "mercator")
	d.set("standard_parallel", trueAt)
	d.set("longitude_of_projection_origin", 0.0)
}

func (d *definition) polar(meridian, trueAt float64, south bool) {
	pole := 90.0
	if south {
		pole = -90
	}
	d.name = "polar_stereographic"
	d.set("grid_mapping_name", "polar_stereographic")
	d.set("latitude_of_projection_origin", pole)
	d.set("standard_parallel", math.Copysign(trueAt, pole))
	d.set("straight_vertical_longitude_from_pole", meridian)
}

func (d *definition) lambert(meridian, origin, first, second float64) {
	d.name = "lambert"
	d.set("grid_mapping_name", "lambert_conformal_conic")
	d.set("standard_parallel", []float64{first, second})
	d.set("latitude_of_projection_origin", origin)
	d.set("longitude_of_central_meridian", meridian)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format+" is not supported", args...)
}

func corrupt(format string, args ...any) error { return fault.New(fault.ErrCorrupt, format, args...) }

// checkPoints is called before anything is sized by a grid.
func checkPoints(points float64) error {
	if points > limits.FieldPoints {
		return fault.New(fault.ErrLimit, "a grid of %.0f points is over the limit of %d", points, limits.FieldPoints)
	}
	if points < 1 {
		return corrupt("the grid has no points")
	}
	return nil
}

// unplaced returns the grid of fields that can only be listed.
func unplaced(points int64, why error) *Grid {
	return &Grid{Name: "unknown", Points: int(min(max(points, 1), limits.FieldPoints)), Unsupported: why}
}

func (d *definition) grid() (*Grid, error) {
	g := &Grid{Name: d.name, Mapping: d.mapping, Order: d.order & (ByColumns | Alternating), WindsFollowGrid: d.flags&0x08 != 0}
	if d.order&staggered != 0 {
		return nil, unsupported("a grid with staggered rows")
	}
	if d.lengths != nil {
		return g, d.reduce(g)
	}
	if err := checkPoints(float64(d.rows) * float64(d.columns)); err != nil {
		return nil, err
	}
	g.Points = int(d.rows * d.columns)
	if name := d.mapping.Text("grid_mapping_name"); name != "" && name != "rotated_latitude_longitude" {
		return g, d.project(g)
	}
	if g.Kind = Regular; d.mapping != nil {
		g.Kind = Rotated
	}
	var err error
	g.X = d.longitudes()
	g.Y, err = d.latitudes()
	return g, err
}

// longitudes run one way, so a grid that crosses 0° starts or ends below it.
func (d *definition) longitudes() Axis {
	a := Axis{Len: int(d.columns), first: d.lon1, last: d.lon2, parts: d.parts}
	west, east := &a.first, &a.last
	if d.order&westward != 0 {
		west, east = east, west
	}
	switch circle := 360 * d.parts; {
	case *west < *east || a.Len == 1:
	case *west > 0:
		*west -= circle
	default:
		*east += circle
	}
	return a
}

func (d *definition) latitudes() (Axis, error) {
	if d.gaussian > 0 {
		return gaussianAxis(d.gaussian, d.lat1/d.parts, int(d.rows), d.order&northward != 0)
	}
	if d.rows > 1 && (d.lat1 == d.lat2 || d.lat1 < d.lat2 != (d.order&northward != 0)) {
		return Axis{}, corrupt("the grid's latitudes go from %g to %g, against its scanning mode", d.lat1/d.parts, d.lat2/d.parts)
	}
	return Axis{Len: int(d.rows), first: d.lat1, last: d.lat2, parts: d.parts}, nil
}

func (d *definition) project(g *Grid) error {
	x, y, err := projection.Forward(d.mapping, d.lat1/d.parts, d.lon1/d.parts)
	dx, dy := d.dx, -d.dy
	if d.order&westward != 0 {
		dx = -dx
	}
	if d.order&northward != 0 {
		dy = -dy
	}
	g.Kind = Projected
	g.X = Axis{Len: int(d.columns), first: x, last: x + float64(dx*float64(d.columns-1)), parts: 1}
	g.Y = Axis{Len: int(d.rows), first: y, last: y + float64(dy*float64(d.rows-1)), parts: 1}
	return err
}

// Arrange puts stored values into rows. It needs room for a copy of them if they are ByColumns.
func (g *Grid) Arrange(values, room []float32) {
	rows, columns, run := g.Y.Len, g.X.Len, g.X.Len
	if g.Order&ByColumns != 0 {
		run = rows
	}
	for at := run; g.Order&Alternating != 0 && at < len(values); at += 2 * run {
		slices.Reverse(values[at : at+run])
	}
	if g.Order&ByColumns == 0 {
		return
	}
	copy(room, values)
	for row := range rows {
		for column := range columns {
			values[row*columns+column] = room[column*rows+row]
		}
	}
}
