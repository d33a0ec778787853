package projection

import (
	"math"
	"math/cmplx"
)

func mercator(p *parameters) inverse {
	lon0, radius := p.centralMeridian(), p.a*p.scale(p.parallel)
	return func(x, y float64) (lat, lon float64) { return p.atIsometric(y / radius), lon0 + x/radius }
}

// webMercator puts the ellipsoid's latitudes through the sphere's formula.
func webMercator(*parameters) inverse {
	const radius = 6378137
	return func(x, y float64) (lat, lon float64) { return math.Atan(math.Sinh(y / radius)), x / radius }
}

func cylindricalEqualArea(p *parameters) inverse {
	lon0, k := p.centralMeridian(), p.scale(p.parallel)
	return func(x, y float64) (lat, lon float64) { return p.atZone(2 * y * k / p.a), lon0 + x/(p.a*k) }
}

func sinusoidal(p *parameters) inverse {
	lon0, radius := p.centralMeridian(), p.meridianRadius()
	_, fromRectifying := p.rectifying()
	return func(x, y float64) (lat, lon float64) {
		lat = fromRectifying.at(y / radius)
		if lon = x / (p.a * p.parallel(lat)); math.Abs(lat) > math.Pi/2 || math.Abs(lon) > math.Pi {
			return math.NaN(), math.NaN()
		}
		return lat, lon0 + lon
	}
}

func transverseMercator(p *parameters) inverse {
	lon0 := p.centralMeridian()
	radius := p.meridianRadius() * p.required("scale_factor_at_central_meridian", "scale_factor_at_projection_origin")
	toRectifying, _ := p.rectifying()
	origin := toRectifying.at(p.angle("latitude_of_projection_origin"))
	n, n2, n3, n4 := p.n, p.n*p.n, p.n*p.n*p.n, p.n*p.n*p.n*p.n
	terms := series{n/2 - 2*n2/3 + 37*n3/96 - n4/360, n2/48 + n3/15 - 437*n4/1440, 17*n3/480 - 37*n4/840, 4397 * n4 / 161280}
	return func(x, y float64) (lat, lon float64) {
		z := complex(origin+y/radius, x/radius)
		twiceCos := 2 * cmplx.Cos(2*z)
		var next, after complex128
		for k := len(terms) - 1; k >= 0; k-- {
			next, after = complex(terms[k], 0)+twiceCos*next-after, next
		}
		z -= next * cmplx.Sin(2*z) // now on the conformal sphere
		sin, cos := math.Sincos(real(z))
		sinh := math.Sinh(imag(z))
		return p.fromConformal.at(math.Atan2(sin, math.Hypot(sinh, cos))), lon0 + math.Atan2(sinh, cos)
	}
}
