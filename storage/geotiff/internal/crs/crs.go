// Package crs turns a GeoTIFF's coordinate system into a CF grid mapping.
//
// A system is a code of the EPSG dataset, or is put together from codes and numbers. A key overrides
// what a code implies. Where the system cannot be told in CF's terms, its grid_mapping_name says what
// it is, and a query that needs its latitudes and longitudes is refused by that name.
package crs

import (
	"fmt"
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
)

// System is the attributes of a grid mapping, and of the axes that it applies to.
type System struct{ Mapping, Y, X types.Attrs }

// metre is the EPSG code of that unit.
const metre = 9001

// System returns nil for a file that has none.
func (k Keys) System() *System {
	const geographicModel = 2
	switch model := k.number(keyModel); {
	case model == geographicModel:
		return k.geographic()
	case known(k.code(keyProjected)) || known(k.code(keyConversion)) || known(k.code(keyMethod)) || wktMethod(k.wkt()) != "":
		return k.projected()
	case !known(model) && known(k.code(keyGeographic)):
		return k.geographic()
	}
	return nil
}

func text(name, value string) types.Attr { return types.Attr{Name: name, Value: value} }

func number(name string, values ...float64) types.Attr {
	return types.Attr{Name: name, Value: values}
}

func epsgName(code float64) string { return fmt.Sprintf("EPSG:%.0f", code) }

// figure is a system's ellipsoid, prime meridian and unit of angles. What is not known is NaN.
type figure struct{ axis, inverseFlattening, meridian, angleUnit float64 }

func (k Keys) figure(implied float64) figure {
	geographic := lookUp(ofGeographic, first(k.code(keyGeographic), implied))
	datum := lookUp(ofDatum, first(k.code(keyDatum), geographic[0]))
	ellipsoid := lookUp(ofEllipsoid, first(k.code(keyEllipsoid), datum[0]))
	unit := first(lookUp(ofUnit, k.code(keyEllipsoidUnit))[0], 1)
	f := figure{axis: first(k.number(keyMajorAxis)*unit, ellipsoid[0])}
	fromAxes := f.axis / (f.axis - k.number(keyMinorAxis)*unit)
	if math.IsInf(fromAxes, 0) {
		fromAxes = 0
	}
	f.inverseFlattening = first(k.number(keyInverseFlattening), fromAxes, ellipsoid[1])
	if f.angleUnit = math.NaN(); k.number(keyAngleUnit) != userDefined {
		f.angleUnit = first(lookUp(ofUnit, first(k.code(keyAngleUnit), geographic[1]))[0], 1) // the others are ways to write degrees
	}
	f.meridian = first(lookUp(ofMeridian, k.code(keyMeridian))[0], lookUp(ofMeridian, datum[1])[0], k.number(keyMeridianLongitude)*f.angleUnit, 0)
	return f
}

func (f figure) attrs() (attrs types.Attrs) {
	switch {
	case f.inverseFlattening == 0 && known(f.axis):
		attrs = types.Attrs{number("earth_radius", f.axis)}
	case known(f.axis + f.inverseFlattening):
		attrs = types.Attrs{number("semi_major_axis", f.axis), number("inverse_flattening", f.inverseFlattening)}
	}
	if f.meridian != 0 {
		attrs = append(attrs, number("longitude_of_prime_meridian", f.meridian))
	}
	return attrs
}

func (k Keys) geographic() *System {
	f := k.figure(math.NaN())
	s := &System{
		Mapping: append(types.Attrs{text("grid_mapping_name", "latitude_longitude")}, f.attrs()...),
		Y:       types.Attrs{text("standard_name", "latitude"), text("units", "degrees_north"), text("axis", "Y")},
		X:       types.Attrs{text("standard_name", "longitude"), text("units", "degrees_east"), text("axis", "X")},
	}
	if f.angleUnit != 1 || f.meridian != 0 { // they would be taken for degrees from Greenwich
		s.Mapping[0].Value, s.Y, s.X = "latitude_longitude in other angles than degrees from Greenwich", nil, nil
	}
	if code := k.code(keyGeographic); known(code) {
		s.Mapping = append(s.Mapping, text("epsg_code", epsgName(code)))
	}
	return s
}

func (k Keys) projected() *System {
	code := k.code(keyProjected)
	implied := lookUp(ofProjected, code)
	f, unit := k.figure(implied[0]), first(lookUp(ofUnit, first(k.code(keyUnit), implied[2], metre))[0], k.number(keyUnitSize))
	if k.number(keyUnit) == userDefined {
		unit = first(k.number(keyUnitSize), unit)
	}
	c := k.conversion(implied[1], unit)
	s, units := new(System), unitName(unit)
	switch {
	case c.method == methodWebMercator || isWebMercatorCode(code):
		s.Mapping, f = webMercator(), figure{axis: math.NaN()}
	case !known(c.method) && wktMethod(k.wkt()) != "", strings.HasSuffix(wktMethod(k.wkt()), "auxiliary_sphere"): // whose keys say the ellipsoid
		s.Mapping = fromWKT(k.wkt())
	case !known(c.method):
		s.Mapping = named(epsgName(first(code, k.code(keyConversion))))
	case !known(f.axis + f.inverseFlattening):
		s.Mapping = named(c.name() + " on an ellipsoid that is not known")
	case known(k.code(keyMethod)) && f.angleUnit != 1: // writers differ on the unit of the parameters
		s.Mapping = named(c.name() + " with angles that are not degrees")
	default:
		s.Mapping = c.attrs(unit)
	}
	if s.Mapping = append(s.Mapping, f.attrs()...); known(code) {
		s.Mapping = append(s.Mapping, text("epsg_code", epsgName(code)))
	}
	s.Y = types.Attrs{text("standard_name", "projection_y_coordinate"), text("axis", "Y")}
	s.X = types.Attrs{text("standard_name", "projection_x_coordinate"), text("axis", "X")}
	if known(implied[2]) || known(k.number(keyUnit)) || !known(code) {
		s.Y, s.X = append(s.Y, text("units", units)), append(s.X, text("units", units))
	}
	return s
}

func named(name string) types.Attrs { return types.Attrs{text("grid_mapping_name", name)} }

func unitName(metres float64) string {
	for name, size := range map[string]float64{"m": 1, "km": 1000, "ft": 0.3048, "US_survey_foot": 1200.0 / 3937} {
		if math.Abs(metres/size-1) < 1e-11 {
			return name
		}
	}
	if !(metres > 0) {
		return "unknown"
	}
	return fmt.Sprint(metres, " m")
}
