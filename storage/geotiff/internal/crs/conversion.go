package crs

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
)

// The methods whose parameters are read, by GeoTIFF's numbers. It has none for the last.
const (
	methodTransverseMercator = 1
	methodMercator           = 7
	methodSecantLambert      = 8
	methodTangentLambert     = 9
	methodLambertAzimuthal   = 10
	methodAlbers             = 11
	methodStereographic      = 14
	methodPolarStereographic = 15
	methodSinusoidal         = 24
	methodCylindrical        = 28
	methodWebMercator        = 1024
)

// conversion is a method and its parameters, in degrees and metres. Those that are not given are NaN.
type conversion struct {
	method, latitude, longitude, easting, northing, scale, firstParallel, secondParallel float64
}

// conversion takes each parameter under any of its names, since writers mix them up.
func (k Keys) conversion(implied, unit float64) conversion {
	r := lookUp(ofConversion, first(k.code(keyConversion), implied))
	if !known(k.code(keyMethod)) {
		return conversion{r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]}
	}
	if k.code(keyMethod) != r[0] {
		r = lookUp(ofConversion, math.NaN())
	}
	return conversion{
		method:         k.code(keyMethod),
		latitude:       first(k.number(keyOriginLatitude, keyFalseLatitude, keyCentreLatitude), r[1]),
		longitude:      first(k.number(keyPoleLongitude, keyOriginLongitude, keyFalseLongitude, keyCentreLongitude), r[2]),
		easting:        first(k.number(keyFalseEasting, keyCentreEasting, keyOriginEasting)*unit, r[3]),
		northing:       first(k.number(keyFalseNorthing, keyCentreNorthing, keyOriginNorthing)*unit, r[4]),
		scale:          first(k.number(keyOriginScale, keyCentreScale), r[5]),
		firstParallel:  first(k.number(keyFirstParallel), r[6]),
		secondParallel: first(k.number(keySecondParallel), r[7]),
	}
}

// name is CF's for the method, where it has one.
func (c conversion) name() string {
	name, found := map[float64]string{
		1: "transverse_mercator", 3: "oblique_mercator", 4: "laborde_oblique_mercator", 7: "mercator", 8: "lambert_conformal_conic",
		9: "lambert_conformal_conic", 10: "lambert_azimuthal_equal_area", 11: "albers_conical_equal_area", 12: "azimuthal_equidistant",
		13: "equidistant_conic", 14: "stereographic", 15: "polar_stereographic", 16: "oblique_stereographic", 17: "equirectangular",
		18: "cassini_soldner", 19: "gnomonic", 20: "miller_cylindrical", 21: "orthographic", 22: "polyconic", 23: "robinson",
		24: "sinusoidal", 25: "van_der_grinten", 26: "new_zealand_map_grid", 27: "transverse_mercator_south_oriented",
		28: "lambert_cylindrical_equal_area",
	}[c.method]
	switch {
	case found:
		return name
	case c.method < 0:
		return fmt.Sprintf("of EPSG's method %.0f", -c.method)
	}
	return fmt.Sprintf("of GeoTIFF's method %.0f", c.method)
}

// attrs returns the grid mapping, for axes in a unit.
func (c conversion) attrs(unit float64) types.Attrs {
	lat, lon, k := first(c.latitude, 0), first(c.longitude, 0), first(c.scale, 1)
	origin, meridian := number("latitude_of_projection_origin", lat), number("longitude_of_central_meridian", lon)
	centre, scale := number("longitude_of_projection_origin", lon), number("scale_factor_at_projection_origin", k)
	parallel := func(lats ...float64) types.Attr { return number("standard_parallel", lats...) }
	if c.method == methodStereographic && math.Abs(lat) == 90 {
		c.method = methodPolarStereographic
	}
	attrs := named(c.name())
	switch c.method {
	case methodTransverseMercator:
		attrs = append(attrs, origin, meridian, number("scale_factor_at_central_meridian", k))
	case methodSecantLambert, methodAlbers:
		attrs = append(attrs, origin, meridian, parallel(first(c.firstParallel, 0), first(c.secondParallel, 0)))
	case methodTangentLambert:
		attrs = append(attrs, origin, meridian, parallel(lat), scale)
	case methodLambertAzimuthal:
		attrs = append(attrs, origin, centre)
	case methodSinusoidal:
		attrs = append(attrs, centre)
	case methodCylindrical:
		attrs = append(attrs, meridian, parallel(first(c.firstParallel, 0)))
	case methodMercator:
		switch {
		case known(c.firstParallel):
			scale = parallel(c.firstParallel)
		case lat != 0: // GDAL takes it for the parallel that is true, and PROJ for a mistake
			return named("mercator with an origin off the equator")
		}
		attrs = append(attrs, centre, scale)
	case methodPolarStereographic:
		if math.Abs(lat) != 90 && k != 1 {
			return named("polar_stereographic with both a standard parallel and a scale")
		} else if math.Abs(lat) != 90 {
			scale = parallel(lat)
		}
		attrs = append(attrs, number(origin.Name, math.Copysign(90, lat)), number("straight_vertical_longitude_from_pole", lon), scale)
	default:
		return attrs
	}
	return append(attrs, number("false_easting", first(c.easting, 0)/unit), number("false_northing", first(c.northing, 0)/unit))
}

// isWebMercatorCode knows the code that EPSG has withdrawn, whose method says nothing of its sphere.
func isWebMercatorCode(code float64) bool { return code == 3785 }

// webMercator is told by its well-known text, since CF has no name for it.
func webMercator() types.Attrs {
	return types.Attrs{text("crs_wkt", `PROJCS["WGS 84 / Pseudo-Mercator",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],`+
		`PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Popular_Visualisation_Pseudo_Mercator"],PARAMETER["central_meridian",0],`+
		`PARAMETER["false_easting",0],PARAMETER["false_northing",0],UNIT["metre",1],AUTHORITY["EPSG","3857"]]`)}
}

// wktMethod returns the name of the projection in well-known text, in lower case, or "".
func wktMethod(wkt string) string {
	_, rest, _ := strings.Cut(wkt, `PROJECTION["`)
	name, _, _ := strings.Cut(rest, `"`)
	return strings.ToLower(name)
}

// wktParameter returns the first of some parameters that well-known text has, or NaN.
func wktParameter(wkt string, names ...string) float64 {
	for _, name := range names {
		_, rest, _ := strings.Cut(strings.ToLower(wkt), `parameter["`+name+`",`)
		digits, _, _ := strings.Cut(rest, "]")
		if n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); err == nil {
			return n
		}
	}
	return math.NaN()
}

// fromWKT knows the two projections that GeoTIFF has no keys for, and that files often have.
func fromWKT(wkt string) types.Attrs {
	get := func(names ...string) float64 { return first(wktParameter(wkt, names...), 0) }
	lon, easting, northing := get("central_meridian", "longitude_of_center"), get("false_easting"), get("false_northing")
	switch method := wktMethod(wkt); {
	case method == "geostationary_satellite" && get("option") == 0:
		sweep := "y"
		if strings.Contains(wkt, "+sweep=x") {
			sweep = "x"
		}
		return append(named("geostationary"),
			number("longitude_of_projection_origin", lon), number("perspective_point_height", wktParameter(wkt, "satellite_height", "height")),
			text("sweep_angle_axis", sweep), number("false_easting", easting), number("false_northing", northing), text("crs_wkt", wkt))
	case method == "mercator_auxiliary_sphere" && strings.Contains(wkt, ",6378137") &&
		[...]float64{lon, easting, northing, get("standard_parallel_1"), get("auxiliary_sphere_type")} == [5]float64{}:
		return webMercator()
	default:
		return append(named(method+" in well-known text"), text("well_known_text", wkt))
	}
}
