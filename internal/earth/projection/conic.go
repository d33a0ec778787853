package projection

import "math"

// polarOnCone returns a point's distance from the apex, with the sign of the cone's constant, and its longitude
// from the central meridian. That is NaN in the wedge that the unrolled cone leaves open.
func polarOnCone(x, y, apex, n float64) (rho, lon float64) {
	sign := math.Copysign(1, n)
	if lon = math.Atan2(sign*x, sign*(apex-y)) / n; math.Abs(lon) > math.Pi+1e-9 {
		lon = math.NaN()
	}
	return sign * math.Hypot(x, apex-y), lon
}

// conformalCone returns the cone's constant, and the distances from its apex of the equator and of the origin.
func conformalCone(p *parameters) (n, atEquator, apex float64) {
	first, second := p.parallels()
	if n = math.Sin(first); first != second {
		n = math.Log(p.parallel(first)/p.parallel(second)) / (p.isometric(second) - p.isometric(first))
	}
	atEquator = p.a * p.optional(1, "scale_factor_at_projection_origin") * p.parallel(first) * math.Exp(n*p.isometric(first)) / n
	return n, atEquator, atEquator * math.Exp(-n*p.isometric(p.angle("latitude_of_projection_origin", "standard_parallel")))
}

func lambertConformal(p *parameters) inverse {
	n, atEquator, apex := conformalCone(p)
	lon0 := p.centralMeridian()
	return func(x, y float64) (lat, lon float64) {
		rho, lon := polarOnCone(x, y, apex, n)
		return p.atIsometric(-math.Log(rho/atEquator) / n), lon0 + lon
	}
}

func albers(p *parameters) inverse {
	first, second := p.parallels()
	lon0, n, m1, m2 := p.centralMeridian(), math.Sin(first), p.parallel(first), p.parallel(second)
	if first != second {
		n = (m1*m1 - m2*m2) / (p.zone(second) - p.zone(first))
	}
	c := m1*m1 + n*p.zone(first)
	apex := p.a * math.Sqrt(c-n*p.zone(p.angle("latitude_of_projection_origin"))) / n
	return func(x, y float64) (lat, lon float64) {
		rho, lon := polarOnCone(x, y, apex, n)
		rho *= n / p.a
		return p.atZone((c - rho*rho) / n), lon0 + lon
	}
}
