package projection

import (
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/earth"
)

// polarPlane returns the meridian that runs straight from the pole, the pole's sign, and the equator's distance from it.
func polarPlane(p *parameters) (lon0, sign, atEquator float64) {
	lon0 = p.angle("straight_vertical_longitude_from_pole", "longitude_of_projection_origin")
	sign = math.Copysign(1, p.required("latitude_of_projection_origin", "standard_parallel"))
	unscaled := 2 / math.Sqrt(math.Pow(1+p.e, 1+p.e)*math.Pow(1-p.e, 1-p.e))
	return lon0, sign, p.a * unscaled * p.scale(func(lat float64) float64 {
		if lat = math.Abs(lat); lat > math.Pi/2-1e-7 {
			return 1
		}
		return p.parallel(lat) * math.Exp(p.isometric(lat)) / unscaled
	})
}

func polarStereographic(p *parameters) inverse {
	lon0, sign, atEquator := polarPlane(p)
	return func(x, y float64) (lat, lon float64) {
		conformal := math.Pi/2 - 2*math.Atan(math.Hypot(x, y)/atEquator)
		return sign * p.fromConformal.at(conformal), lon0 + math.Atan2(x, 0-sign*y)
	}
}

func lambertAzimuthal(p *parameters) inverse {
	lat0, lon0 := p.angle("latitude_of_projection_origin"), p.centralMeridian()
	radius, stretch := p.a*math.Sqrt(p.polar/2), 1.0
	sin0, cos0 := math.Copysign(1, lat0), 0.0
	if math.Abs(lat0) < math.Pi/2-1e-7 {
		sin0 = p.zone(lat0) / p.polar
		cos0 = math.Sqrt(1 - sin0*sin0)
		stretch = p.a * p.parallel(lat0) / (radius * cos0)
	}
	return func(x, y float64) (lat, lon float64) {
		x, y = x/(stretch*radius), y*stretch/radius
		squared := x*x + y*y
		shrink := math.Sqrt(1 - squared/4) // NaN past the antipode
		east, north, up := x*shrink, y*shrink, 1-squared/2
		along := up*cos0 - north*sin0
		return p.fromAuthalic.at(math.Atan2(up*sin0+north*cos0, math.Hypot(east, along))), lon0 + math.Atan2(east, along)
	}
}

// geostationary meets the ellipsoid with the satellite's line of sight.
func geostationary(p *parameters) inverse {
	lon0, height := p.centralMeridian(), p.required("perspective_point_height")
	sweep, fixed := strings.ToLower(p.attrs.Text("sweep_angle_axis")), strings.ToLower(p.attrs.Text("fixed_angle_axis"))
	sweepsX := sweep == "x" || sweep == "" && fixed == "y"
	if !sweepsX && sweep != "y" && fixed != "x" {
		p.fail(fault.ErrCorrupt, "lacks its sweep_angle_axis")
	}
	distance, squash := 1+height/p.a, 1/(1-p.e2) // in equatorial radii
	return func(x, y float64) (lat, lon float64) {
		east, north := math.Tan(x/height), math.Tan(y/height)
		if sweepsX {
			east *= math.Sqrt(1 + north*north)
		} else {
			north *= math.Sqrt(1 + east*east)
		}
		a := 1 + east*east + squash*north*north
		discriminant := distance*distance - a*(distance*distance-1)
		if discriminant < 0 {
			return math.NaN(), math.NaN()
		}
		reach := (distance - math.Sqrt(discriminant)) / a
		out := distance - reach
		east, north = east*reach, north*reach
		return math.Atan(squash * north / math.Sqrt(out*out+east*east)), lon0 + math.Atan(east/out)
	}
}

// rotatedPole takes radians, not metres.
func rotatedPole(p *parameters) inverse {
	sinPole, cosPole := math.Sincos(p.angle("grid_north_pole_latitude"))
	poleLon, turn := p.angle("grid_north_pole_longitude"), p.optional(0, "north_pole_grid_longitude")*earth.Degree
	return func(x, y float64) (lat, lon float64) {
		sinLat, cosLat := math.Sincos(y)
		sinLon, cosLon := math.Sincos(x - turn)
		along, east := sinPole*cosLat*cosLon-cosPole*sinLat, cosLat*sinLon
		up := cosPole*cosLat*cosLon + sinPole*sinLat
		return math.Atan2(up, math.Hypot(along, east)), poleLon + math.Pi + math.Atan2(east, along)
	}
}
