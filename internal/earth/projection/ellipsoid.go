package projection

import "math"

// ellipsoid is the figure of the Earth, with the auxiliary latitudes that projections go through.
type ellipsoid struct {
	a     float64 // the equator's radius
	e, e2 float64 // the eccentricity, and its square
	n     float64 // the third flattening
	polar float64 // zone(90°)

	fromConformal, fromAuthalic series
}

func newEllipsoid(a, flattening float64) ellipsoid {
	e2, n := flattening*(2-flattening), flattening/(2-flattening)
	n2, n3, n4 := n*n, n*n*n, n*n*n*n
	el := ellipsoid{
		a: a, e: math.Sqrt(e2), e2: e2, n: n,
		fromConformal: series{2*n - 2*n2/3 - 2*n3 + 116*n4/45, 7*n2/3 - 8*n3/5 - 227*n4/45, 56*n3/15 - 136*n4/35, 4279 * n4 / 630},
		fromAuthalic:  series{4*n/3 + 4*n2/45 - 16*n3/35 - 2582*n4/14175, 46*n2/45 + 152*n3/945 - 11966*n4/14175, 3044*n3/2835 + 3802*n4/14175, 6059 * n4 / 4725},
	}
	el.polar = el.zone(math.Pi / 2)
	return el
}

// series is the coefficients of sin 2x, sin 4x, sin 6x and sin 8x.
type series [4]float64

// at returns x plus the sum of the terms.
func (s *series) at(x float64) float64 {
	sin, cos := math.Sincos(2 * x)
	var next, after float64
	for k := len(s) - 1; k >= 0; k-- {
		next, after = s[k]+2*cos*next-after, next
	}
	return x + next*sin
}

// parallel returns the radius of a parallel, over the equator's.
func (el *ellipsoid) parallel(lat float64) float64 {
	sin, cos := math.Sincos(lat)
	return cos / math.Sqrt(1-el.e2*sin*sin)
}

// isometric returns the latitude's distance from the equator on Mercator's map.
func (el *ellipsoid) isometric(lat float64) float64 {
	return math.Asinh(math.Tan(lat)) - el.e*math.Atanh(el.e*math.Sin(lat))
}

func (el *ellipsoid) atIsometric(psi float64) float64 {
	return el.fromConformal.at(math.Atan(math.Sinh(psi)))
}

// zone is proportional to the area between the equator and a parallel.
func (el *ellipsoid) zone(lat float64) float64 {
	sin := math.Sin(lat)
	if el.e == 0 {
		return 2 * sin
	}
	return (1 - el.e2) * (sin/(1-el.e2*sin*sin) + math.Atanh(el.e*sin)/el.e)
}

// atZone is NaN past the poles.
func (el *ellipsoid) atZone(q float64) float64 {
	sin := q / el.polar
	if math.Abs(sin) < 1+1e-12 {
		sin = max(-1, min(1, sin))
	}
	return el.fromAuthalic.at(math.Asin(sin))
}

// meridianRadius is that of a circle as long as a meridian.
func (el *ellipsoid) meridianRadius() float64 {
	n2 := el.n * el.n
	return el.a / (1 + el.n) * (1 + n2/4 + n2*n2/64)
}

// rectifying returns the series from latitude to the distance along the meridian, as an angle, and back.
func (el *ellipsoid) rectifying() (to, from series) {
	n, n2, n3, n4 := el.n, el.n*el.n, el.n*el.n*el.n, el.n*el.n*el.n*el.n
	return series{-3*n/2 + 9*n3/16, 15*n2/16 - 15*n4/32, -35 * n3 / 48, 315 * n4 / 512},
		series{3*n/2 - 27*n3/32, 21*n2/16 - 55*n4/32, 151 * n3 / 96, 1097 * n4 / 512}
}
