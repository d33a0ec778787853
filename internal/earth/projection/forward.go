package projection

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
)

// Forward returns the metres from a mapping's origin of a place in degrees. It knows
// the conformal projections, whose grids GRIB pins to the Earth by their first point.
func Forward(mapping types.Attrs, lat, lon float64) (x, y float64, err error) {
	p := &parameters{attrs: mapping, name: mapping.Text("grid_mapping_name")}
	p.ellipsoid = p.readEllipsoid()
	north := p.isometric(lat * earth.Degree)
	eastOf := func(lon0 float64) float64 { return math.Remainder(lon*earth.Degree-lon0, 2*math.Pi) }
	switch p.name {
	case "mercator":
		radius := p.a * p.scale(p.parallel)
		x, y = radius*eastOf(p.centralMeridian()), radius*north
	case "lambert_conformal_conic":
		n, atEquator, apex := conformalCone(p)
		sin, cos := math.Sincos(n * eastOf(p.centralMeridian()))
		rho := atEquator * math.Exp(-n*north)
		x, y = rho*sin, apex-rho*cos
	case "polar_stereographic":
		lon0, sign, atEquator := polarPlane(p)
		sin, cos := math.Sincos(eastOf(lon0))
		rho := atEquator * math.Exp(-sign*north)
		x, y = rho*sin, -sign*rho*cos
	default:
		p.fail(fault.ErrUnsupported, "is not supported in this direction")
	}
	if math.IsNaN(x+y) || math.IsInf(x+y, 0) {
		p.fail(fault.ErrCorrupt, "does not reach latitude %g, longitude %g", lat, lon)
	}
	return x, y, p.err
}
