// Package projection finds the latitudes and longitudes of a projected grid from its CF grid mapping.
//
// The formulas are those of Snyder's Map Projections: A Working Manual, and Krüger's
// series for the transverse Mercator. Datums are not shifted.
package projection

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
)

// inverse takes a point of the plane, in metres from the origin, to radians. It gives NaN off the Earth.
type inverse func(x, y float64) (lat, lon float64)

// Projection is a grid mapping, for axes in some units.
type Projection struct {
	inverse           inverse
	easting, northing float64 // in the axes' units
	unit, meridian    float64
}

// builderOf returns nil for a grid_mapping_name that is not known.
func builderOf(name string) func(*parameters) inverse {
	return map[string]func(*parameters) inverse{
		"albers_conical_equal_area":      albers,
		"geostationary":                  geostationary,
		"lambert_azimuthal_equal_area":   lambertAzimuthal,
		"lambert_conformal_conic":        lambertConformal,
		"lambert_cylindrical_equal_area": cylindricalEqualArea,
		"mercator":                       mercator,
		"polar_stereographic":            polarStereographic,
		"rotated_latitude_longitude":     rotatedPole,
		"sinusoidal":                     sinusoidal,
		"transverse_mercator":            transverseMercator,
	}[name]
}

// New reads the attributes of a grid mapping. The units are those of the grid's x axis.
func New(mapping types.Attrs, units string) (*Projection, error) {
	p := &parameters{attrs: mapping, name: mapping.Text("grid_mapping_name")}
	build := builderOf(p.name)
	switch {
	case isWebMercator(mapping):
		build = webMercator
	case p.name == "":
		return nil, fault.New(fault.ErrUnsupported, "a grid mapping without a grid_mapping_name is not supported")
	case build == nil:
		return nil, fault.New(fault.ErrUnsupported, "the projection %s is not supported", p.name)
	}
	p.ellipsoid = p.readEllipsoid()
	projection := &Projection{
		inverse: build(p), unit: p.unit(units), meridian: p.optional(0, "longitude_of_prime_meridian"),
		easting: p.optional(0, "false_easting"), northing: p.optional(0, "false_northing"),
	}
	return projection, p.err
}

// Place returns the degrees of a point, with the longitude from -180 up to 180. Off the Earth both are NaN.
func (p *Projection) Place(x, y float64) (lat, lon float64) {
	lat, lon = p.inverse((x-p.easting)*p.unit, (y-p.northing)*p.unit)
	if math.IsNaN(lat + lon) {
		return math.NaN(), math.NaN()
	}
	return lat / earth.Degree, earth.Wrap(lon/earth.Degree + p.meridian)
}

// Identity is the same for grid mappings that put points in the same places, however they are worded.
// Those that are not understood must agree in all but where GDAL has a tile begin.
func Identity(mapping types.Attrs) string {
	units, distance := "m", 1e5
	if mapping.Text("grid_mapping_name") == "rotated_latitude_longitude" {
		units, distance = "degrees", 10
	}
	p, err := New(mapping, units)
	if err != nil {
		return fmt.Sprint(mapping.Without("GeoTransform"))
	}
	lat, lon := p.Place(p.easting+distance, p.northing+2*distance)
	farLat, farLon := p.Place(p.easting-3*distance, p.northing+7*distance)
	return fmt.Sprintf("%.5f", []float64{p.easting, p.northing, lat, lon, farLat, farLon})
}

// isWebMercator looks in the well-known text, since CF has no name for it.
func isWebMercator(mapping types.Attrs) bool {
	text := strings.NewReplacer("-", " ", "_", " ").Replace(mapping.Text("crs_wkt") + mapping.Text("spatial_ref"))
	return strings.Contains(text, "Pseudo Mercator") || strings.Contains(text, "Mercator Auxiliary Sphere")
}

// parameters reads a mapping's numbers, and keeps the first complaint.
type parameters struct {
	ellipsoid
	attrs types.Attrs
	name  string
	err   error
}

func (p *parameters) fail(kind error, format string, args ...any) {
	if p.err == nil {
		p.err = fault.New(kind, "the projection %s "+format, append([]any{p.name}, args...)...)
	}
}

// numbers returns the first of some attributes that is there.
func (p *parameters) numbers(names ...string) (numbers []float64) {
	for _, name := range names {
		switch value := reflect.ValueOf(p.attrs.Get(name)); value.Kind() {
		case reflect.Slice:
			for i := range value.Len() {
				if one := reflect.ValueOf(value.Index(i).Interface()); one.IsValid() && one.CanConvert(reflect.TypeFor[float64]()) {
					numbers = append(numbers, one.Convert(reflect.TypeFor[float64]()).Float())
				}
			}
		case reflect.String:
			for field := range strings.FieldsSeq(strings.ReplaceAll(value.String(), ",", " ")) {
				number, err := strconv.ParseFloat(field, 64)
				if err != nil {
					p.fail(fault.ErrCorrupt, "has %q for %s, which is not a number", value.String(), name)
				}
				numbers = append(numbers, number)
			}
		}
		if numbers != nil {
			break
		}
	}
	return numbers
}

func (p *parameters) optional(otherwise float64, names ...string) float64 {
	return append(p.numbers(names...), otherwise)[0]
}

func (p *parameters) required(names ...string) float64 {
	value := p.optional(math.NaN(), names...)
	if math.IsNaN(value) {
		p.fail(fault.ErrCorrupt, "lacks its %s", names[0])
	}
	return value
}

func (p *parameters) angle(names ...string) float64 { return p.required(names...) * earth.Degree }

// centralMeridian takes either of CF's names for it, since writers mix them up.
func (p *parameters) centralMeridian() float64 {
	return p.angle("longitude_of_central_meridian", "longitude_of_projection_origin")
}

// parallels returns the standard parallels of a cone, which are the same if it has one.
func (p *parameters) parallels() (first, second float64) {
	first = p.angle("standard_parallel")
	if second = first; len(p.numbers("standard_parallel")) > 1 {
		second = p.numbers("standard_parallel")[1] * earth.Degree
	}
	if first == -second {
		p.fail(fault.ErrCorrupt, "has standard parallels that make no cone")
	}
	return first, second
}

// scale returns the factor at the origin: as given, or the one that makes the standard parallel true.
func (p *parameters) scale(trueAt func(lat float64) float64) float64 {
	if p.numbers("standard_parallel") != nil {
		return trueAt(p.angle("standard_parallel"))
	}
	return p.required("scale_factor_at_projection_origin")
}

func (p *parameters) readEllipsoid() ellipsoid {
	const wgs84Axis, wgs84Flattening = 6378137, 1 / 298.257223563
	a, flattening := p.optional(0, "semi_major_axis", "earth_radius"), 0.0
	if inverse := p.optional(0, "inverse_flattening"); a == 0 {
		a, flattening = wgs84Axis, wgs84Flattening
	} else if b := p.optional(0, "semi_minor_axis"); b > 0 {
		flattening = 1 - b/a
	} else if inverse > 0 {
		flattening = 1 / inverse
	}
	if a > 6300 && a < 6400 { // kilometres, as some converters of GRIB write
		a *= 1000
	}
	if !(a > 0 && flattening >= 0 && flattening < 0.02) {
		p.fail(fault.ErrCorrupt, "has an ellipsoid that is not the Earth's")
	}
	return newEllipsoid(a, flattening)
}

// unit returns what the inverse takes, for one of the axes' units.
func (p *parameters) unit(units string) float64 {
	factor, name := 1.0, strings.ToLower(strings.TrimSpace(units))
	if number, rest, found := strings.Cut(name, " "); found {
		if parsed, err := strconv.ParseFloat(number, 64); err == nil {
			factor, name = parsed, rest
		}
	}
	name = strings.TrimSuffix(strings.ReplaceAll(name, "_", " "), "s")
	sizes := map[string]float64{
		"": 1, "m": 1, "metre": 1, "meter": 1, "km": 1000, "kilometre": 1000, "kilometer": 1000,
		"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200.0 / 3937, "us survey feet": 1200.0 / 3937,
	}
	switch p.name {
	case "rotated_latitude_longitude":
		return earth.Degree
	case "geostationary":
		height := p.required("perspective_point_height")
		sizes["rad"], sizes["radian"], sizes["microradian"] = height, height, height/1e6
	}
	if sizes[name] == 0 {
		p.fail(fault.ErrUnsupported, "is not supported on axes in %q", units)
	}
	return factor * sizes[name]
}
