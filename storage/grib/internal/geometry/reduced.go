package geometry

import (
	"math"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/earth"
)

// roundingDegrees is how far a corner may be from its point: edition 1 holds thousandths.
const roundingDegrees = 0.0011

// gaussianAxis has for its ends the numbers of its parallels, counted from the north.
func gaussianAxis(n int64, first float64, rows int, northwards bool) (Axis, error) {
	if n > limits.GaussianParallels {
		return Axis{}, unsupported("a Gaussian grid of N%d, above N%d,", n, limits.GaussianParallels)
	}
	a := Axis{Len: rows, parts: 1, gaussian: int(n)}
	a.first = math.Round((90-first)/180*(2*float64(n)+0.5) - 0.75)
	if a.last = a.first + float64(rows-1); northwards {
		a.last = a.first - float64(rows-1)
	}
	if min(a.first, a.last) < 0 || max(a.first, a.last) >= 2*float64(n) || math.Abs(a.At(0)-first) > 9/float64(n) {
		return Axis{}, corrupt("%d rows from latitude %g are not on the Gaussian grid N%d", rows, first, n)
	}
	return a, nil
}

// gaussianLatitude finds a root of the Legendre polynomial of degree 2n by Newton's method, from Tricomi's estimate.
func gaussianLatitude(n, row int) float64 {
	if row >= n {
		return -gaussianLatitude(n, 2*n-1-row)
	}
	degree := float64(2 * n)
	x := (1 - (degree-1)/(8*degree*degree*degree)) * math.Cos(math.Pi*(float64(row)+0.75)/(degree+0.5))
	for range 10 {
		below, value := 1.0, x
		for k := 2.0; k <= degree; k++ {
			below, value = value, (2-1/k)*x*value-(1-1/k)*below
		}
		step := value * (1 - x*x) / (degree * (below - x*value))
		if x -= step; math.Abs(step) < 1e-14 {
			break
		}
	}
	return math.Asin(x) / earth.Degree
}

// row is a parallel of a reduced grid. Its point i is at (west + i·span) / divisions.
type row struct {
	end                   int // the number of points up to the next row
	west, span, divisions float64
}

func (d *definition) reduce(g *Grid) (err error) {
	if d.mapping != nil || d.order&^northward != 0 || len(d.lengths) == 0 {
		return unsupported("a reduced grid that is rotated, projected or not scanned eastwards along parallels")
	}
	g.Kind, g.Name = Reduced, "reduced"+d.name[len("regular"):]
	if g.Y, err = d.latitudes(); err != nil {
		return err
	}
	ends := d.longitudes().ends()
	west, east := ends[0], ends[1]
	global := east-west+360/float64(slices.Max(d.lengths)) > 360-10*roundingDegrees
	points := 0.0
	for _, length := range d.lengths {
		n := float64(length)
		r := row{west: west * n, span: 360, divisions: n}
		switch {
		case global || n == 0:
		case d.gaussian > 0: // the length is that of the whole parallel, of which the area has a part
			first := math.Ceil((west - roundingDegrees) * n / 360)
			r.west, n = first*360, max(0, math.Floor((east+roundingDegrees)*n/360)-first+1)
		default:
			r.divisions = max(n-1, 1)
			r.west, r.span = west*r.divisions, east-west
		}
		points += n
		r.end = int(min(points, limits.FieldPoints))
		g.rows = append(g.rows, r)
	}
	g.Points = g.rows[len(g.rows)-1].end
	return checkPoints(points)
}

// Latitudes fills dst for the points of a reduced grid, from the one numbered first.
func (g *Grid) Latitudes(dst []float64, first int) {
	g.eachRow(dst, first, func(dst []float64, number, _ int) {
		latitude := g.Y.At(number)
		for i := range dst {
			dst[i] = latitude
		}
	})
}

// Longitudes is as Latitudes.
func (g *Grid) Longitudes(dst []float64, first int) {
	g.eachRow(dst, first, func(dst []float64, number, skipped int) {
		r := g.rows[number]
		for i := range dst {
			dst[i] = (r.west + float64(float64(skipped+i)*r.span)) / r.divisions
		}
	})
}

func (g *Grid) eachRow(dst []float64, first int, visit func(dst []float64, number, skipped int)) {
	for number := sort.Search(len(g.rows), func(i int) bool { return g.rows[i].end > first }); len(dst) > 0; number++ {
		start := 0
		if number > 0 {
			start = g.rows[number-1].end
		}
		n := min(len(dst), g.rows[number].end-first)
		visit(dst[:n], number, first-start)
		dst, first = dst[n:], first+n
	}
}
